"""`mmab list`."""

import inspect
from typing import Annotated, Any

import typer

from ..core.checks import one_of
from .output import console


def list_names(
    what: Annotated[
        str | None,
        typer.Argument(
            help="A group to list (learners, problems, settings or bounds), or a name to explain."
        ),
    ] = None,
) -> None:
    """List the learners, problems, settings and bounds."""
    from rich.padding import Padding
    from rich.text import Text

    groups = _groups()
    described = {name: entry for group in groups.values() for name, entry in group.items()}
    chosen = what and one_of("name", what, [*groups, *described])
    if chosen and chosen in described:
        print(*described[chosen], sep="\n\n")
        return
    screen = console()
    for title in [chosen] if chosen else groups:
        screen.print(Text(title.capitalize(), "bold underline"))
        for usage, about in groups[title].values():
            screen.print(Padding(Text(usage, "bold"), (0, 2), expand=False))
            summary = " ".join(about.partition("\n\n")[0].split())
            screen.print(Padding(Text(summary), (0, 0, 0, 6), expand=False))
        screen.print()


def _groups() -> dict[str, dict[str, tuple[str, str]]]:
    """Return the usage and the description of each name, by group."""
    from .. import theory
    from ..core.rules import Rules
    from ..core.setting import SETTINGS, Setting
    from ..entries.catalogue import built_in_problems
    from ..entries.parameters import REQUIRED, Parameters, parameters_of
    from ..experiments.study import catalogue

    def describe(name: str, target: Any, parameters: Parameters) -> tuple[str, str]:
        listed = ", ".join(
            key if default is REQUIRED else f"{key}={default!r}"
            for key, default in parameters.defaults.items()
        )
        about = inspect.getdoc(target) or ""
        if settings := getattr(target, "settings", None):
            about += f"\n\nDesigned for: {', '.join(settings)}."
        if feedbacks := getattr(target, "feedbacks", None):
            about += f"\n\nAccepts the feedback: {', '.join(feedbacks)}."
        return f"{name}({listed})" if listed else name, about

    def exposure(rules: Rules) -> str:
        actions = "seen" if rules.sees_actions else "hidden"
        rewards = "the reward is common" if rules.common_reward else "rewards are independent"
        return f"Others' actions are {actions}, and {rewards}."

    parts = (
        "Any of the four can be changed in these parts, as in 'symmetric(delay=5)'. "
        "`sees` is true, false or a matrix of who sees whom. `rewards` is common, independent or a "
        "label for each player. `delay` is a number of rounds, and `misread` is the chance that an "
        f"action is shown as a random arm.\n\n{inspect.getdoc(Setting)}"
    )
    presets = {name: (name, exposure(Rules((1,), Setting.of(name), 1))) for name in SETTINGS}
    return {
        "learners": {
            name: describe(name, learner, catalogue.learner_parameters(learner))
            for name, learner in catalogue.built_in_learners().items()
        },
        "problems": {
            name: describe(name, problem, parameters_of(problem))
            for name, problem in built_in_problems().items()
        },
        "settings": presets
        | {"Setting": ("Setting(sees=false, rewards=common, delay=0, misread=0)", parts)},
        "bounds": {
            name: describe(name, getattr(theory, name), Parameters({})) for name in theory.__all__
        },
    }
