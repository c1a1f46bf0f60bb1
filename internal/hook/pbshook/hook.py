# GPU Portal's hook for the PBS server. It asks the portal about each job that is submitted, altered or moved.
#
# Save it as portal.py. Beside it write portal.json, which only root may read, with a token that has the scope hook:
#
#   {"token": "TOKEN"}
#
# Then run these as root, on each of the site's PBS servers:
#
#   qmgr -c 'create resource {{.Price}} type=string,flag=r'
#   qmgr -c 'create hook {{.Hook}} event="queuejob,modifyjob,movejob",alarm=10'
#   qmgr -c 'import hook {{.Hook}} application/x-config default portal.json'
#   qmgr -c 'import hook {{.Hook}} application/x-python default portal.py'
#
# To turn it off:
#
#   qmgr -c 'set hook {{.Hook}} enabled=false'
#
# It needs Python 3.6 or later. If the portal gives no answer within 2 seconds, the job goes through.

import grp
import http.client
import json
import os
import pwd
import re
import signal
import socket
import ssl
import time
import urllib.parse

import pbs

URL = {{.QuotedURL}}
USER_HEADER = "{{.UserHeader}}"
PRICE = "{{.Price}}"

TIMEOUT_SECONDS = 2
PAUSE_SECONDS = 30
MOST_ANSWER_BYTES = 65536
# A moved job gets its new queue's default, but PBS does not show which values are defaults. So the price says it.
BY_DEFAULT = " for the default walltime"

# The attributes that can bear on a job's price or project, and how qsub takes each.
OPTIONS = {
    "Account_Name": ("-A", ""),
    "project": ("-P", ""),
    "group_list": ("-W", "group_list="),
    "array_indices_submitted": ("-J", ""),
    "tolerate_node_failures": ("-W", "tolerate_node_failures="),
    "create_resv_from_job": ("-W", "create_resv_from_job="),
}
# The server shows these for the whole job, as sums or defaults, even where no chunk names them.
SUMS = {"ncpus", "ngpus", "mem", "vmem", "mpiprocs", "arch"}


def log(reason):
    pbs.logmsg(pbs.LOG_WARNING, "{{.Hook}}: " + reason)


def text(value):
    return "" if value is None else str(value)


def attributes_of(job):
    """Returns those of OPTIONS that a job has. In a change, an empty value unsets one."""
    values = {name: getattr(job, name, None) for name in OPTIONS}
    return {name: str(value) for name, value in values.items() if value is not None}


def resources_of(job):
    resources = job.Resource_List
    resources["select"]  # The list of a job that is already queued has no keys until one is read.
    return {name: text(resources[name]) for name in resources.keys() if name != PRICE}


def price_of(job):
    return job.Resource_List[PRICE] if PRICE in job.Resource_List else None


def queue_name(job):
    """Leaves out the server, by whatever name the user called it, since the job has reached it."""
    return text(job.queue).partition("@")[0]


def is_this_server(host):
    return re.split("[.:]", host.lower())[0] == pbs.server().name.lower().split(".")[0]


def chosen_group(group_list):
    """Returns the entry that PBS goes by: the one for this server, or else the last that names no host."""
    chosen = ""
    for entry in group_list.split(","):
        group, _, host = entry.strip().partition("@")
        if not host:
            chosen = group
        elif is_this_server(host):
            return group
    return chosen


def qsub_arguments(queue, attributes, resources, interactive):
    name, _, server = queue.partition("@")
    if server and is_this_server(server):
        queue = name
    arguments = ["-q", queue] if queue else []
    if interactive:
        arguments.append("-I")
    for name, value in sorted(attributes.items()):
        if name == "group_list":
            value = chosen_group(value)
        if value and value != "_pbs_project_default":
            option, prefix = OPTIONS[name]
            arguments += [option, prefix + value]
    for name, value in sorted(resources.items()):
        if name not in ("select", "place", "nodes") and re.search(r"[^\w.:+-]", value):
            value = "other"  # Paths and free text stay on the cluster.
        if value:
            arguments += ["-l", name + "=" + value]
    return arguments


def altered_resources(job, changes):
    """Returns what a queued job asks for after some changes, without what the server works out from its chunks."""
    resources = {**resources_of(job), **changes}
    of_chunks = SUMS | set(re.findall(r"(\w+)=", text(job.schedselect)))
    derived = of_chunks | {"nodect", "nodes"}
    if changes.get("nodes") or resources.get("nodes") and of_chunks & set(changes):
        derived = derived - set(changes) - {"nodes"} | {"select", "place"}
    elif "select" not in changes and of_chunks & set(changes):
        # The server makes one chunk again of the job-wide resources.
        chunk = [name + "=" + resources[name] for name in sorted(of_chunks) if resources.get(name)]
        resources["select"] = ":".join(["1"] + chunk)
    return {name: value for name, value in resources.items() if name not in derived}


def altered_arguments(job, queue, attributes, resources):
    attributes = {**attributes_of(job), **attributes}
    if job.job_state == pbs.JOB_STATE_BEGUN:
        # A change reaches only the subjobs that have yet to start.
        waiting = int(re.search(r"Queued:(\d+)", text(job.array_state_count)).group(1))
        attributes["array_indices_submitted"] = "1-%d" % waiting if waiting > 1 else ""
    return qsub_arguments(queue, attributes, altered_resources(job, resources), job.interactive)


def change_of(job, old_queue, queue, attributes, resources):
    """Returns the question about a change to a job, or None if it changes nothing that the portal goes by."""
    before = altered_arguments(job, old_queue, {}, {})
    after = altered_arguments(job, queue, attributes, resources)
    return {"job_id": text(job.id), "before": before, "args": after} if before != after else None


def primary_group(user):
    try:
        return grp.getgrgid(pwd.getpwnam(user).pw_gid).gr_name
    except KeyError:
        return ""  # With flatuid, the server's host need not know the user.


def json_object(source):
    """Returns an empty object for text that holds none."""
    try:
        value = json.loads(source)
    except ValueError:
        return {}
    return value if isinstance(value, dict) else {}


def read_config():
    with open(pbs.hook_config_filename or os.devnull, "rb") as file:
        config = json_object(file.read())
    if not re.fullmatch("[!-~]+", text(config.get("token"))):
        raise ValueError('the hook needs a config file such as {"token": "TOKEN"}')
    return config


def post(user, question):
    """Asks the portal. Unlike urllib, http.client follows no redirect and uses no proxy, so the token goes nowhere else."""
    config = read_config()
    url = urllib.parse.urlsplit(URL)
    if url.scheme == "https":
        connection = http.client.HTTPSConnection(url.netloc, context=ssl.create_default_context(cafile=config.get("ca_file")))
    else:
        connection = http.client.HTTPConnection(url.netloc)
    headers = {"Authorization": "Bearer " + config["token"], USER_HEADER: user.encode(), "Content-Type": "application/json"}
    body = json.dumps({**question, "default_group": primary_group(user)})
    connection.request("POST", url.path, body.encode(), headers)
    response = connection.getresponse()
    reply = response.read(MOST_ANSWER_BYTES).decode(errors="replace")
    if response.status != 200:
        raise ValueError("the portal answered %d: %.300s" % (response.status, reply))
    answer = json_object(reply)
    if not isinstance(answer.get("refused"), bool) or not isinstance(answer.get("message"), str):
        raise ValueError("the answer is not a portal's")
    return answer


def post_in_time(user, question):
    """Posts from a child process. Only killing one ends a hung name lookup, or an answer that comes byte by byte."""
    ours, theirs = socket.socketpair()
    with ours, theirs:
        child = os.fork()
        if child == 0:
            try:
                try:
                    outcome = {"answer": post(user, question)}
                except Exception as fault:
                    outcome = {"fault": "%s: %s" % (type(fault).__name__, fault)}
                theirs.sendall(json.dumps(outcome).encode())
            finally:
                os._exit(0)
        try:
            theirs.close()
            ours.settimeout(TIMEOUT_SECONDS)
            with ours.makefile() as stream:
                outcome = json.load(stream)
        finally:
            os.kill(child, signal.SIGKILL)
            os.waitpid(child, 0)
    if "fault" in outcome:
        raise ConnectionError(outcome["fault"])
    return outcome["answer"]


def ask(user, question):
    """Returns the portal's answer. The whole server waits for it, so a slow portal is left alone for a while."""
    # A hook keeps nothing from one job to the next, so a file's age says when the portal was last slow.
    marker = text(pbs.hook_config_filename) + ".slow"
    if os.path.exists(marker) and 0 <= time.time() - os.path.getmtime(marker) < PAUSE_SECONDS:
        raise TimeoutError("the portal was slow less than %d seconds ago" % PAUSE_SECONDS)
    try:
        return post_in_time(user, {**question, "server": pbs.server().name})
    except socket.timeout:
        with open(marker, "w"):
            pass
        raise TimeoutError("the portal gave no answer within %d seconds" % TIMEOUT_SECONDS)


def may_set_price(event, old):
    """PBS would refuse a whole change that touched the price of a running job, and lets no hook change a job in a move."""
    started = (pbs.JOB_STATE_RUNNING, pbs.JOB_STATE_SUSPEND, pbs.JOB_STATE_SUSPEND_USERACTIVE)
    return event.type != pbs.MOVEJOB and old.job_state not in started


def has_default_walltime(event, old):
    walltime = None if event.type == pbs.MOVEJOB else event.job.Resource_List["walltime"]
    if walltime is None and event.type != pbs.QUEUEJOB:
        return text(price_of(old)).endswith(BY_DEFAULT)
    return not text(walltime)


def record_price(job, answer, queue, default_walltime):
    """The price names its queue, so that it stays true when the job is moved."""
    if not answer.get("price"):
        log("the job has no price: %a" % answer["message"])
    elif PRICE not in job.Resource_List:
        log("the price is not recorded, since the server has no resource " + PRICE)
    else:
        price = answer["price"] + " " + answer["unit"]
        if queue:
            price += " in " + queue
        if default_walltime:
            price += BY_DEFAULT
        job.Resource_List[PRICE] = price


def question_of(event, old):
    job = event.job
    if event.type == pbs.QUEUEJOB:
        return {"args": qsub_arguments(queue_name(job), attributes_of(job), resources_of(job), job.interactive)}
    if event.type == pbs.MODIFYJOB:
        return change_of(old, text(old.queue), text(old.queue), attributes_of(job), resources_of(job))
    unset = {"walltime": ""} if has_default_walltime(event, old) else {}
    return change_of(old, text(event.src_queue), text(job.queue), {}, unset)


def refusal_of(event):
    """Returns why the portal refuses the job or the change, or None."""
    job = event.job
    old = event.job_o if event.type == pbs.MODIFYJOB else job
    settable = may_set_price(event, old)
    # Prices are cleared first, so that no fault leaves the user's own or an outdated one.
    if settable and price_of(job) is not None:
        job.Resource_List[PRICE] = None
    question = question_of(event, old)
    if question is None:
        return None
    if settable and price_of(old):
        job.Resource_List[PRICE] = None
    # A new job has an owner only if another server sends it.
    if old.Job_Owner and text(old.Job_Owner).partition("@")[0] != event.requestor:
        return None

    answer = ask(event.requestor, question)
    if answer["refused"]:
        return answer["message"]
    # The answer for an array that has begun is for only some of its subjobs.
    if settable and old.job_state != pbs.JOB_STATE_BEGUN:
        record_price(job, answer, queue_name(old), has_default_walltime(event, old))
    return None


def main():
    event = pbs.event()
    refusal = None
    try:
        refusal = refusal_of(event)
    except BaseException as fault:  # The alarm is a KeyboardInterrupt, and PBS refuses the job on any that escapes.
        log("a job of %a goes through unchecked: %a" % (event.requestor, fault))
    if refusal is None:
        event.accept()
    else:
        event.reject(refusal)


main()
