import json
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "quick", derandomize=True, deadline=None, suppress_health_check=list(HealthCheck), max_examples=50
)
settings.register_profile("thorough", settings.get_profile("quick"), derandomize=False, max_examples=1500)
settings.load_profile("quick")

ROOT = Path(__file__).parent.parent


class Command:
    """Runs the installed `satgrn` as a whole process."""

    executable = str(Path(sys.executable).with_name("satgrn"))

    def __call__(self, *arguments, code=0, cwd=ROOT):
        command = [self.executable, *map(str, arguments)]
        done = subprocess.run(command, capture_output=True, encoding="utf-8", cwd=cwd, timeout=300)
        assert "Traceback" not in done.stderr, done.stderr
        assert done.returncode == code, done.stderr
        return done

    def json(self, *arguments, **options):
        return json.loads(self(*arguments, "--json", **options).stdout)


@pytest.fixture
def cli():
    return Command()
