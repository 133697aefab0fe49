"""Times this checkout and another commit in turns, and gives each rate as a share of that one's.

python benchmarks/against.py COMMIT
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
PASSES = 3
MEASURE = """
import json, rates
rows = [*rates.simulation_rates(), *rates.short_run_rates(), *rates.environment_rates()]
print(json.dumps({work: rate for work, rate, *_ in rows}))
"""


def rates(packages):
    environment = os.environ | {"PYTHONPATH": packages}
    return json.loads(
        subprocess.check_output([sys.executable, "-c", MEASURE], cwd=HERE, env=environment)
    )


def main(commit):
    with tempfile.TemporaryDirectory() as folder:
        archive = subprocess.check_output(["git", "archive", commit], cwd=HERE.parent)
        subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
        Path(folder, "agents").rename(Path(folder, "mmab_agents"))
        passes = [(rates(folder), rates("")) for _ in range(PASSES)]
    for work in passes[0][0]:
        then, now = (max(both[side][work] for both in passes) for side in (0, 1))
        print(f"{work:52} {then:13,.0f} {now:13,.0f} a second {now / then:6.2f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
