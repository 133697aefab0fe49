"""The environments' ids in Gymnasium's and PettingZoo's registries."""

import gymnasium
import pettingzoo
from gymnasium.envs.registration import WrapperSpec

from ..core.setting import SETTINGS

_WRAPPERS = (WrapperSpec("FollowTimeLimit", f"{__package__}.time_limit:FollowTimeLimit", {}),)


def register_ids() -> None:
    gymnasium.register(
        "mmab/centralised-v0", f"{__package__}.gym:BanditGymEnv", additional_wrappers=_WRAPPERS
    )

    for setting in SETTINGS:
        gymnasium.register(
            f"mmab/gymma_{setting}-v0",
            f"{__package__}.gymma:BanditGymmaEnv",
            kwargs={"setting": setting},
            # Gymnasium's checker objects to a list of rewards.
            disable_env_checker=True,
            additional_wrappers=_WRAPPERS,
        )
        # The releases of PettingZoo for Python 3.15 and for AgileRL have no registry.
        if hasattr(pettingzoo, "register"):
            for form, entry_point in (("parallel", "BanditEnv"), ("aec", "BanditAECEnv")):
                pettingzoo.register(
                    form,
                    f"mmab/{setting}-v0",
                    f"{__package__}.{form}:{entry_point}",
                    kwargs={"setting": setting},
                )
