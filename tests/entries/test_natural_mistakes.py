import numpy as np
import pytest

import mmab_env as mm
from mmab_agents import MUCB
from mmab_env.experiments import StudyError


@pytest.mark.parametrize("name", mm.problems.__all__)
@pytest.mark.parametrize(
    "use", [mm.parallel_env, lambda problem: mm.simulate(problem, MUCB, horizon=1)]
)
def test_a_named_problem_without_its_brackets_asks_for_them(name, use):
    with pytest.raises(TypeError, match=rf"call it: mm\.problems\.{name}\(\)"):
        use(getattr(mm.problems, name))


def test_a_users_function_may_share_the_name_of_a_built_in_problem():
    def climbing(rng):
        return mm.Bernoulli(rng.random((2, 5)))

    assert mm.parallel_env(climbing).rules.arms == (2, 5)


def test_an_unknown_learner_is_told_how_to_name_its_own_code(tmp_path):
    study = {"problems": ["figure1"], "learners": ["NoisyLeader"], "horizon": 1}
    with pytest.raises(StudyError, match=r"BEACON, DiagonalThompson, .* module:name"):
        mm.run_study(study, tmp_path)


@pytest.mark.parametrize("base", [mm.JointAgent, mm.TeamAgent])
@pytest.mark.parametrize("decorate", [mm.jit, lambda learner: learner])
def test_a_learner_that_skips_its_base_class_is_told_so(base, decorate):
    class Hasty(base):
        def __init__(self, rules, player, seed):
            pass

        def choose(self, t, arms=None):
            return 0

        def learn(self, t, joint_arm, reward, feedback=None):
            pass

    with pytest.raises(TypeError, match=r"Hasty.__init__ must call super\(\).__init__"):
        mm.simulate("figure1", decorate(Hasty), horizon=1)


@pytest.mark.parametrize("problem", ["figure1", "nine_channels", "random_bernoulli"])
@pytest.mark.parametrize("several", [list, tuple, set])
@pytest.mark.parametrize(
    "use",
    [
        lambda problem, setting: mm.simulate(problem, MUCB, setting, horizon=1),
        lambda problem, setting: mm.replay(problem, MUCB, setting, horizon=1),
        lambda problem, setting: mm.parallel_env(problem, setting=setting),
        lambda problem, setting: mm.vector_env(problem, setting=setting),
    ],
)
def test_several_settings_are_refused_by_name(use, several, problem):
    with pytest.raises(TypeError, match="setting must be one name, mapping or Setting"):
        use(problem, several(["symmetric", "action_asymmetry"]))


@pytest.mark.parametrize("problem", ["figure1", "nine_channels"])
def test_several_horizons_are_refused_by_name(problem):
    with pytest.raises(ValueError, match="horizon must be a whole number"):
        mm.as_problem(problem).rules("symmetric", [10, 100])


@pytest.mark.parametrize("plot", ["regret", "distribution", "pulls"])
def test_a_plot_names_the_entry_that_is_no_result(plot):
    with pytest.raises(TypeError, match="'x' has a value of type ndarray"):
        getattr(mm.plots, plot)({"x": np.zeros(3)})


@pytest.mark.parametrize(
    ("name", "ending"),
    [
        ("MUCB", "from mmab_agents import MUCB"),
        ("KLucb", "from mmab_agents import KLUCB"),
        ("IndexAgent", "from mmab_agents import IndexAgent"),
        ("recommended", "from mmab_agents import recommended"),
        ("climbing", "use mmab_env.problems.climbing"),
        ("Nothing", "has no attribute 'Nothing'"),
    ],
)
def test_a_name_from_another_module_is_pointed_to(name, ending):
    with pytest.raises(AttributeError, match=f"{ending}$"):
        getattr(mm, name)
