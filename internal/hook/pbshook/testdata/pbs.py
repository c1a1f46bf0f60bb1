"""A stand-in for the PBS server and its pbs module, which behaves as OpenPBS 23.06 was seen to.

Usage: pbs.py HOOK CONFIG. Each line of standard input is a request in JSON, and gets a line that says what became of it.
"""

import getopt
import json
import re
import signal
import sys
import types

QUEUEJOB, MODIFYJOB, MOVEJOB = 1, 2, 8
JOB_STATE_HELD, JOB_STATE_RUNNING, JOB_STATE_BEGUN, JOB_STATE_SUSPEND, JOB_STATE_SUSPEND_USERACTIVE = 2, 4, 7, 400, 410
LOG_WARNING = 4
PRICE = "portal_price"
ATTRIBUTES = """id queue Job_Owner job_state schedselect interactive Account_Name project group_list array_indices_submitted
    array_state_count tolerate_node_failures create_resv_from_job""".split()
LETTERS = {"-q": "queue", "-A": "Account_Name", "-P": "project", "-N": "Job_Name", "-v": "Variable_List"}

hook_config_filename = sys.argv[2]
request = outcome = current = None


class Resources:
    """Has no keys for a job that is already queued, until a value is read. Setting None unsets a value."""

    def __init__(self, values, loaded):
        self.values, self.loaded = values, loaded

    def keys(self):
        return list(self.values) if self.loaded else []

    def __contains__(self, name):
        return name != PRICE or not request.get("NoResource")

    def __getitem__(self, name):
        if name not in self:
            raise AttributeError(name)
        self.loaded = True
        return self.values.get(name)

    def __setitem__(self, name, value):
        if name not in self or not self.loaded or current.type == MOVEJOB:
            raise AssertionError("cannot set " + name)
        self.values[name] = "" if value is None else value


def job_of(attributes, resources, loaded):
    return types.SimpleNamespace(**{**dict.fromkeys(ATTRIBUTES), **attributes, "Resource_List": Resources(resources, loaded)})


def typed_job(arguments):
    """Returns what qsub or qalter sends: the options as typed, with no defaults."""
    attributes, resources = {}, {}
    for letter, value in getopt.getopt(arguments, "A:hIJ:l:N:P:q:v:W:")[0]:
        if letter == "-l":
            for entry in value.split(","):
                name, _, amount = entry.partition("=")
                resources[name.lower()] = amount
        elif letter == "-W":
            attributes.update([value.split("=", 1)])
        elif letter == "-J":
            attributes["array_indices_submitted"] = value.partition("%")[0]
        elif letter == "-I":
            attributes["interactive"] = 1
        elif letter in LETTERS:
            attributes[LETTERS[letter]] = value
    return job_of(attributes, resources, True)


def queued_job(listing):
    """Reads name=value pairs, in which resources start with l., as qstat -f would show them."""
    pairs = dict(pair.split("=", 1) for pair in re.split(r" (?=[\w.]+=)", " ".join(listing.split())))
    attributes = {name: value for name, value in pairs.items() if not name.startswith("l.")}
    attributes["job_state"] = {"H": JOB_STATE_HELD, "R": JOB_STATE_RUNNING, "B": JOB_STATE_BEGUN}[attributes["job_state"]]
    return job_of(attributes, {name[2:]: value for name, value in pairs.items() if name.startswith("l.")}, False)


def accept():
    sys.exit(0)


def reject(message):
    outcome["Refusal"] = message
    sys.exit(1)


def event():
    return current


def server():
    return types.SimpleNamespace(name=request["Server"])


def logmsg(_level, message):
    outcome["Log"] += message + "\n"


def event_of(command, arguments):
    e = types.SimpleNamespace(requestor=request["User"], accept=accept, reject=reject)
    if command == "qsub":
        e.type, e.job = QUEUEJOB, typed_job(arguments)
    elif command == "qalter":
        e.type, e.job, e.job_o = MODIFYJOB, typed_job(arguments), queued_job(request["Job"])
    else:
        e.type, e.job = MOVEJOB, queued_job(request["Job"])
        e.src_queue, e.job.queue = e.job.queue, arguments[0]
    return e


def run(hook):
    signal.setitimer(signal.ITIMER_REAL, request.get("AlarmSeconds", 90))
    try:
        exec(hook, {"__name__": "__main__"})
    except SystemExit:
        pass
    except BaseException as fault:
        outcome["Refusal"] = "the hook met %r" % fault
    signal.setitimer(signal.ITIMER_REAL, 0)
    old = getattr(current, "job_o", current.job)
    changes = current.job.Resource_List.values
    if PRICE in changes and old.job_state == JOB_STATE_RUNNING:
        outcome["Refusal"] = "Cannot modify attribute while job running"
    outcome["Price"] = changes.get(PRICE, old.Resource_List.values.get(PRICE, ""))


sys.modules["pbs"] = sys.modules[__name__]
signal.signal(signal.SIGALRM, signal.default_int_handler)
with open(sys.argv[1]) as file:
    code = compile(file.read(), "hook", "exec")
for line in sys.stdin:
    request, outcome = json.loads(line), {"Log": ""}
    current = event_of(request["Command"][0], request["Command"][1:])
    run(code)
    print(json.dumps(outcome), flush=True)
