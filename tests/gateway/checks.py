"""What must hold after the load. Each check gives the things that break it."""

import json
from collections import Counter

# Tables and queues keep the size that they grew to, and the allocator keeps pages that are partly free.
MEMORY_SLACK = 24 << 20
# The tokio runtime that cleans up after dropped calls starts on first use, which may come after the warm-up.
CLEANUP_SOCKETS, CLEANUP_DESCRIPTORS = 1, 4


def read_lines(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def check_calls(deployment, calls):
    writes, calls = read_lines(deployment.journal), {call.id: call for call in calls}
    performed = Counter(write["id"] for write in writes)
    events = [entry["event"] for entry in read_lines(deployment.audit_log)]
    started = {(event["arguments"]["id"], event["agentId"]) for event in events if event["type"] == "tool:started"}
    spent = Counter()
    for write in writes:
        budget = ("shared", "") if write["tool"] == "pay" else ("own", calls[write["id"]].user.name)
        spent[budget] += write["amount"]
    verified = deployment.run("audit", "verify", deployment.audit_log)
    print(f"{len(writes)} writes performed, {len(events)} events logged. {verified.stdout.strip()}")
    outputs = [(call, output) for call in calls.values() for output in call.outputs()]
    return {
        "no write is doubled": [id for id, count in performed.items() if count > 1],
        "no confirmed write is lost": [
            call.id for call, _ in outputs if call.tool != "read" and call.id not in performed
        ],
        "no write is unlogged": [id for id in performed if (id, calls[id].user.name) not in started],
        "the audit log verifies": [verified.stdout + verified.stderr] if verified.returncode else [],
        "no credential crosses users": [write for write in writes if write["user"] != calls[write["id"]].user.name],
        "no reply crosses users": [
            output for call, output in outputs if (output["id"], output["user"]) != (call.id, call.user.name)
        ],
        "no budget is exceeded": [item for item in spent.items() if item[1] > deployment.limits[item[0][0]]],
    }


def grown(before, after, name, slack=0):
    pairs = [(getattr(old, name), getattr(new, name)) for old, new in zip(before, after, strict=True)]
    return [f"{name} from {old} to {new}" for old, new in pairs if new > old + slack]


def check_connections(warm, loaded):
    """Both are measured while each user has a connection to each upstream server."""
    sockets = grown(warm, loaded, "sockets", CLEANUP_SOCKETS) + grown(warm, loaded, "descriptors", CLEANUP_DESCRIPTORS)
    return {
        "sockets return to their start": sockets,
        "processes return to their start": grown(warm, loaded, "processes"),
    }


def check_release(fresh, end):
    """Both are measured with no upstream connection, since those that were opened under load pin freed pages."""
    return {
        "memory returns to its start": grown(fresh, end, "memory", MEMORY_SLACK),
        "no process outlives its server": grown(fresh, end, "processes"),
    }


def check_coverage(load, afterwards):
    """Without these, a gateway that refused every call would pass."""
    refused = {call.tool for call in load if call.outcome() == "over budget"}
    succeeded = sum(call.outcome() == "succeeded" for call in load)
    return {
        "both budgets were reached": sorted({"write", "pay"} - refused),
        "half of the calls succeed": [succeeded] if succeeded < len(load) / 2 else [],
        "every route works afterwards": [call for call in afterwards if not call.outputs()],
    }
