from muster.jobs.execution import handler
from tests.muster.trial.gates import pass_gate

handler("trial.wait")(lambda run: pass_gate("waiting"))
