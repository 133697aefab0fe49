"""Results by their labels, as plots and tables take them."""

from collections.abc import Mapping

from ..simulation import Result

Labelled = Result | Mapping[str, Result]


def labelled(results: Labelled) -> dict[str, Result]:
    """Return the results by their labels. A result that comes alone has an empty one."""
    if isinstance(results, Result):
        return {"": results}
    if not isinstance(results, Mapping):
        raise TypeError(
            "expected a Result or a mapping from labels to Results, such as "
            f"results.by_learner(), not a {type(results).__name__}"
        )
    for label, result in results.items():
        if not isinstance(result, Result):
            raise TypeError(
                "expected a mapping from labels to Results, such as results.by_learner(), but "
                f"{label!r} has a value of type {type(result).__name__}"
            )
    if not results:
        raise ValueError("there are no results to show")
    return {str(label): result for label, result in results.items()}
