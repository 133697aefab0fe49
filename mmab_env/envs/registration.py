"""Registers the environments' ids when the package is imported."""

import gymnasium
import pettingzoo
from gymnasium.envs.registration import WrapperSpec

from ..core.rules import SETTINGS

_WRAPPERS = (WrapperSpec("FollowTimeLimit", f"{__package__}.time_limit:FollowTimeLimit", {}),)

gymnasium.register(
    "mmab/centralised-v0", f"{__package__}.gym:BanditGymEnv", additional_wrappers=_WRAPPERS
)

for _setting in SETTINGS:
    gymnasium.register(
        f"mmab/gymma_{_setting}-v0",
        f"{__package__}.gymma:BanditGymmaEnv",
        kwargs={"setting": _setting},
        # Gymnasium's checker objects to a list of rewards.
        disable_env_checker=True,
        additional_wrappers=_WRAPPERS,
    )
    # PettingZoo has a registry from 1.27 on.
    if hasattr(pettingzoo, "register"):
        for _form, _entry_point in (("parallel", "BanditEnv"), ("aec", "BanditAECEnv")):
            pettingzoo.register(
                _form,
                f"mmab/{_setting}-v0",
                f"{__package__}.{_form}:{_entry_point}",
                kwargs={"setting": _setting},
            )
