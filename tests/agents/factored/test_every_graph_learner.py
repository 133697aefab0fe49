import itertools
import tracemalloc
from functools import partial

import numpy as np
import pytest
from catalogue import assert_compiles_alike
from graph_games import mixed_ring, rounds_of, team_of

import mmab_env as mm
from mmab_agents import IndependentUCB
from mmab_agents.factored.diagonal_thompson import DiagonalThompson
from mmab_agents.factored.linear_thompson import LinearThompson
from mmab_agents.factored.llr import LLR
from mmab_agents.factored.mats import MATS
from mmab_agents.factored.mauce import MAUCE
from mmab_agents.factored.recommendation import for_graph
from mmab_agents.factored.relayed_mats import RelayedMATS
from mmab_agents.factored.tacit_thompson import TacitThompson
from mmab_env.testing import check_agent

# Each learner at home: its setting and its feedback.
HOMES = {
    MATS: ("action_asymmetry", "all"),
    MAUCE: ("action_asymmetry", "all"),
    LLR: ("action_asymmetry", "all"),
    LinearThompson: ("action_asymmetry", "team"),
    DiagonalThompson: ("action_asymmetry", "team"),
    RelayedMATS: ("reward_asymmetry", "own"),
    TacitThompson: ("full_asymmetry", "own"),
}
EVERY_LEARNER = pytest.mark.parametrize("learner", HOMES)
CASES = list(itertools.product(mm.SETTINGS, ("team", "own", "all")))
simulate = partial(mm.simulate, workers=1)


def arms_played(bandit, learner, horizon):
    team = team_of(learner, bandit.rules(HOMES[learner][0], horizon))
    return [played.arms for played in rounds_of(bandit, team)]


@pytest.mark.usefixtures("compared_rounds")
@EVERY_LEARNER
def test_it_keeps_the_contract_and_compiles_to_the_same_play(learner):
    setting, feedback = HOMES[learner]
    check_agent(learner, setting, bandit=mixed_ring(feedback), horizon=60)


@EVERY_LEARNER
def test_a_batch_of_runs_matches_separate_players(learner):
    setting, feedback = HOMES[learner]
    assert_compiles_alike(mixed_ring(feedback), learner, setting, horizon=200, runs=3)


@EVERY_LEARNER
@pytest.mark.parametrize(("factor", "shift"), [(2.0**-40, 0), (2.0**60, 0), (128, -(2.0**20))])
def test_other_units_give_the_same_actions(learner, factor, shift):
    chances = np.random.default_rng(0).dirichlet([1, 1], (3, 2, 2))

    def bandit(factor, shift):
        values = [[0, 1], [0, 2], [0, 0.5]]
        parts = map(mm.Categorical, shift + factor * np.array(values), chances, strict=True)
        return mm.Factored(zip([(0, 1), (1, 2), (2, 0)], parts, strict=True), HOMES[learner][1])

    assert arms_played(bandit(factor, shift), learner, 170) == arms_played(
        bandit(1, 0), learner, 170
    )


@pytest.mark.parametrize("learner", [MATS, LinearThompson, DiagonalThompson, RelayedMATS])
def test_without_noise_it_ends_on_the_optimum(learner):
    setting, feedback = HOMES[learner]
    tables = np.random.default_rng(0).random((4, 2, 2))
    bandit = mm.Factored([((x, x + 1), mm.Gaussian(tables[x], 0)) for x in range(4)], feedback)
    regret = simulate(bandit, learner, setting, horizon=3000, checkpoints=[2000]).regret[0]
    assert regret[0] == regret[1] > 0


@EVERY_LEARNER
def test_a_team_without_a_choice_plays_to_the_end(learner):
    bandit = mm.Factored([((0, 1), mm.Bernoulli([[0.5]]))], HOMES[learner][1])
    assert arms_played(bandit, learner, 40) == [(0, 0)] * 40


@EVERY_LEARNER
def test_other_models_are_refused(learner):
    for bandit in (mm.Bernoulli([[0.5, 0.2]]), mm.Collision(mm.Bernoulli([0.2, 0.5]), 2)):
        with pytest.raises(ValueError, match=f"{learner.__name__} needs a Factored bandit"):
            learner(bandit.rules("symmetric", 10), 0)


@pytest.mark.parametrize(
    ("learner", "players", "setting", "feedback", "message"),
    [
        (MATS, 3, "symmetric", "team", "needs feedback 'all', not 'team'"),
        (MAUCE, 3, "symmetric", "own", "needs feedback 'all', not 'own'"),
        (LLR, 3, "symmetric", "own", "needs feedback 'all', not 'own'"),
        (RelayedMATS, 3, "symmetric", "team", "needs feedback 'own' or 'all'"),
        (RelayedMATS, 3, "full_asymmetry", "own", "reports through actions"),
        (LinearThompson, 300, "symmetric", "team", "1,196 of those"),
        (partial(LinearThompson, refresh=-1), 3, "symmetric", "team", "refresh"),
        (partial(LLR, L=-1), 3, "symmetric", "all", "L must"),
        (partial(MAUCE, capacity=0), 3, "symmetric", "all", "capacity"),
        (partial(TacitThompson, survey=9, first_epoch=9), 3, "symmetric", "all", "first_epoch"),
    ],
)
def test_what_cannot_work_is_refused(learner, players, setting, feedback, message):
    with pytest.raises(ValueError, match=message):
        learner(mm.problems.chain(players, feedback).rules(setting, 10), 0)


@pytest.mark.parametrize("compiled", [True, False])
def test_mauce_stops_where_its_sets_outgrow_its_capacity(compiled):
    with pytest.raises(ValueError, match="more partial sums than its `capacity`"):
        simulate(mm.problems.chain(), partial(MAUCE, capacity=40), horizon=500, compiled=compiled)


@pytest.mark.parametrize("learner", [MATS, MAUCE, LLR, LinearThompson, DiagonalThompson])
def test_a_team_with_one_view_is_kept_once(learner, monkeypatch):
    setting, feedback = HOMES[learner]
    monkeypatch.delattr("mmab_env.simulation.playing.compiled_teams.Team.__init__")
    result = simulate(mm.problems.chain(5, feedback), learner, setting, horizon=10)
    assert result.pulls.sum() == 50


def test_the_regret_on_the_chain_is_that_of_the_authors_code():
    """Theirs is 2.98 ± 0.65 and 39.7 ± 2.9 for each group. Its fixed first round adds 0.3."""
    for learner, runs, expected, margin in [(MATS, 40, 2.7, 0.35), (MAUCE, 8, 39.7, 4)]:
        result = simulate(mm.problems.chain(11), learner, horizon=10**4, runs=runs)
        assert result.final_regret.mean() / 10 == pytest.approx(expected, abs=margin)


def test_the_default_learns_the_chain_from_the_total():
    result = simulate(mm.problems.chain(11, "team"), for_graph, horizon=10**4, runs=30)
    assert result.final_regret.mean() / 10 < 70


@pytest.mark.parametrize(
    ("setting", "players", "expected"),
    [
        ("action_asymmetry", 5, (LinearThompson, LinearThompson, MATS)),
        ("action_asymmetry", 100, (LinearThompson, TacitThompson, MATS)),
        ("action_asymmetry", 200, (DiagonalThompson, TacitThompson, MATS)),
        ("symmetric", 100, (LinearThompson, RelayedMATS, MATS)),
        ("reward_asymmetry", 5, (TacitThompson, RelayedMATS, RelayedMATS)),
        ("full_asymmetry", 5, (TacitThompson, TacitThompson, TacitThompson)),
    ],
)
def test_which_learner_is_recommended(setting, players, expected):
    for feedback, learner in zip(("team", "own", "all"), expected, strict=True):
        rules = mm.problems.chain(players, feedback).rules(setting, 10)
        assert type(for_graph(rules, 0)) is learner


@pytest.mark.parametrize(("setting", "feedback"), CASES)
def test_the_default_beats_independent_ucb(setting, feedback):
    run = partial(simulate, mm.problems.random_tree(12, 2, feedback), horizon=5000, runs=4)
    rivals = [partial(IndependentUCB, ties=ties) for ties in ("lowest", "random")]
    ours, *others = (run(x, setting).final_regret.mean() for x in (for_graph, *rivals))
    assert ours < 0.6 * min(others)


@pytest.mark.parametrize(("setting", "feedback"), CASES)
def test_one_more_player_in_a_thousand_takes_little_memory(setting, feedback):
    rules = mm.problems.chain(1000, feedback).rules(setting, 10)
    for_graph(rules, 0)
    tracemalloc.start()
    agent = for_graph(rules, 999)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert agent.act() in (0, 1)
    assert peak < 400_000
