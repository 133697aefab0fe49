# Benchmarks. Run them on an idle machine.

BENCH := -m benchmarks
CHOICE = --only $(ONLY) $(if $(QUICK),--quick)

.PHONY: bench bench-peers bench-against bench-page bench-check bench-jax bench-jax-example

# ONLY keeps the rows that have all its words: make bench ONLY="scorecard vector_env"
# QUICK=1 does so little of each piece of work that it only shows whether it runs.
bench: $(VENV)/.dev
	$(BIN)/python $(BENCH) run $(CHOICE)

bench-peers: .venv-peers/.ready
	.venv-peers/bin/python $(BENCH) peers $(CHOICE)

# Compares this checkout with another commit: make bench-against COMMIT=main
bench-against: $(VENV)/.dev
	$(BIN)/python $(BENCH) against --commit $(or $(COMMIT),HEAD) $(CHOICE)

# These two use what `bench`, `bench-peers` and `bench-jax` saved in build/bench.json.
bench-page: $(VENV)/.dev
	$(BIN)/python $(BENCH) write-page

bench-check: $(VENV)/.dev
	$(BIN)/python $(BENCH) check-page

bench-jax: .venv-jax/.peers
	.venv-jax/bin/python $(BENCH) jax $(CHOICE)

# The JAX example should reach the PyTorch example's regret in half its time.
bench-jax-example: .venv-jax/.ready .venv-trainers/.ready
	mkdir -p build
	cd build && bash -c 'time ../.venv-jax/bin/python ../examples/trainers/jax_recurrent_explorer.py'
	cd build && bash -c 'time ../.venv-trainers/bin/python ../examples/trainers/recurrent_explorer.py'

.venv-peers/.ready: pyproject.toml | $(UV)
	$(UV_VENV)
	$(UV_INSTALL) --editable . pymab==2.0.1 SMPyBandits==0.9.7
	touch $@

# Matrax needs dm-tree, and does not say so.
.venv-jax/.peers: .venv-jax/.ready
	$(UV_INSTALL) matrax==0.0.5 jumanji==1.1.2 dm-tree
	touch $@
