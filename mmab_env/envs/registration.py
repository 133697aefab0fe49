"""Registers the environments' ids when the package is imported."""

import gymnasium
import pettingzoo

from ..core.rules import SETTINGS

gymnasium.register("mmab/centralised-v0", f"{__package__}.gym:BanditGymEnv")

for _setting in SETTINGS:
    gymnasium.register(
        f"mmab/gymma_{_setting}-v0",
        f"{__package__}.gymma:BanditGymmaEnv",
        kwargs={"setting": _setting},
        # Gymnasium's checker objects to a list of rewards.
        disable_env_checker=True,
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
