import gc
import os

from hypothesis import HealthCheck, settings

gc.set_threshold(200_000)  # as the command does: pages are laid out sooner

# Seeded and quick: the same examples on every run, and no clock to fail on a busy machine.
settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=int(os.environ.get("EXAMPLES", "100")),
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")
