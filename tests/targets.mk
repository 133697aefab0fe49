# The training libraries and JAX, in environments of their own, .venv-*.

TRAINERS := examples/trainers
TRAINER_ENVS := $(patsubst %,.venv-%/.ready,trainers benchmarl agilerl rllib)
TEST_TOOLS := 'pytest>=9.2' 'hypothesis>=6.179'

.PHONY: environments test-integrations test-jax test-training

environments: $(TRAINER_ENVS) .venv-jax/.ready

# RLlib's Gymnasium is the oldest that we allow, so the Gymnasium forms are tested with it too.
test-integrations: $(TRAINER_ENVS)
	.venv-trainers/bin/pytest $(SELECTION) $(patsubst %,tests/integrations/test_with_%.py,torchrl sb3 pytorch tianshou skrl)
	.venv-benchmarl/bin/pytest $(SELECTION) tests/integrations/test_with_benchmarl.py
	.venv-agilerl/bin/pytest $(SELECTION) tests/integrations/test_with_agilerl.py
	.venv-rllib/bin/pytest tests/integrations/test_with_rllib.py $(patsubst %,tests/envs/test_%.py,gymnasium_forms reported_regret vector_env)

test-jax: .venv-jax/.ready
	JAX_PLATFORMS=cpu .venv-jax/bin/pytest $(SELECTION) tests/jax_form

# The two targets above train each example briefly, and this one until it has learnt.
test-training:
	$(MAKE) test-integrations test-jax SELECTION="-m training"

$(TRAINER_ENVS): .venv-%/.ready: $(TRAINERS)/requirements-%.txt $(TRAINERS)/overrides.txt pyproject.toml | $(UV)
	$(UV_VENV)
	$(UV_INSTALL) --requirement $< --overrides $(TRAINERS)/overrides.txt --editable . $(TEST_TOOLS)
	touch $@

.venv-jax/.ready: $(TRAINERS)/requirements-jax.txt pyproject.toml | $(UV)
	$(UV_VENV)
	$(UV_INSTALL) --requirement $< --editable '.[jax]' $(TEST_TOOLS)
	touch $@
