"""Requests and typed outputs against the TypeScript types for Slack, Notion, Microsoft Graph and Mailchimp."""

import json
import os
import re
import subprocess
import unittest
from dataclasses import replace
from pathlib import Path

from calls import http_tools
from replies import field_problems, reply_fields

PRELUDE = """\
import type { WebClient } from "@slack/web-api";
import type * as notion from "@notionhq/client/build/src/api-endpoints";
import type * as graph from "@microsoft/microsoft-graph-types";
import type { campaigns, lists } from "@mailchimp/mailchimp_marketing";
type Hit = Omit<graph.SearchHit, "resource"> & { resource: graph.DriveItem | graph.Site };
type Hits = { hitsContainers: (Omit<graph.SearchHitsContainer, "hits"> & { hits: Hit[] })[] };
type Page<T> = { value: T[]; "@odata.nextLink": string };
declare const slack: WebClient;
declare function exactly<T>(value: T): T;
declare function send<T>(arguments_: T): void;
type Get<T, K> = T extends unknown ? (K extends keyof T ? NonNullable<T[K]> : never) : never;
type Item<T> = T extends (infer I)[] ? I : never;
type Has<T, Kind> = [Extract<T, Kind>] extends [never] ? false : true;
type Always<T, K extends string> = [T] extends [Record<K, {}>] ? true : false;
type Nullable<T, K> = Has<T extends unknown ? (K extends keyof T ? T[K] : never) : never, null>;
"""
TYPES = {"string": "string", "integer": "number", "boolean": "boolean", "array": "unknown[]", "object": "object"}
NOTION_ENDPOINTS = """
const names = new Proxy({}, { get: (_, name) => `(?<${name}>[^/]+)` });
const endpoints = Object.entries(require("@notionhq/client/build/src/api-endpoints")).filter(([, it]) => it.path);
console.log(JSON.stringify(endpoints.map(([name, it]) => ({ ...it, name, path: it.path(names) }))));
"""
# By a request's method and path, the types of its body and of its reply.
GRAPH = {
    "POST .*/events": ("graph.Event", "graph.Event"),
    "POST .*/sendMail": ("{ message: graph.Message }", "never"),
    "POST .*/(messages|replies)": ("graph.ChatMessage", "graph.ChatMessage"),
    "POST .*/pages": ("graph.SitePage", "graph.SitePage"),
    "POST .*/publish": ("null", "never"),
    "POST .*/search/query": ("{ requests: graph.SearchRequest[] }", "Page<Hits>"),
    "(PUT|GET) .*/content": ("unknown", "graph.DriveItem"),
    "GET .*/calendarView": ("null", "Page<graph.Event>"),
    "GET .*/channels": ("null", "Page<graph.Channel>"),
    "GET .*/children": ("null", "Page<graph.DriveItem>"),
    "GET .*/drive": ("null", "graph.Drive"),
    "GET .*/drives": ("null", "Page<graph.Drive>"),
    "GET .*/items/[^/]+": ("null", "graph.DriveItem"),
    "GET .*/joinedTeams": ("null", "Page<graph.Team>"),
    "GET .*/messages": ("null", "Page<graph.Message>"),
    "GET .*/messages/[^/]+": ("null", "graph.Message"),
    "GET .*/sites": ("null", "Page<graph.Site>"),
    "GET /v1.0/(sites|drives)/[^/]+": ("null", "graph.BaseItem"),
}
MAILCHIMP = {
    "GET .*/lists": ("null", "lists.ListsSuccessResponse"),
    "GET .*/members": ("null", "lists.ListMembersInfoSuccessResponse"),
    "POST .*/members": ("lists.AddListMemberBody", "lists.MembersSuccessResponse"),
    "(GET|DELETE) .*/members/[^/]+": ("null", "lists.MembersSuccessResponse"),
    "PATCH .*/members/[^/]+": ("lists.UpdateListMemberBody", "lists.MembersSuccessResponse"),
    "POST .*/tags": ("lists.MemberTagsBody", "never"),
    "GET .*/campaigns": ("null", "campaigns.CampaignsSuccessResponse"),
    "POST .*/campaigns": ("campaigns.CreateCampaignParameters", "campaigns.Campaigns"),
    "GET .*/campaigns/[^/]+": ("null", "campaigns.Campaigns"),
    "GET .*/content": ("null", "campaigns.CampaignContentSuccessResponse"),
    "PUT .*/content": ("campaigns.SetContentParams", "campaigns.CampaignContentSuccessResponse"),
    "GET .*/send-checklist": ("null", "campaigns.SendChecklist"),
    "POST .*/actions/send": ("null", "never"),
    "POST .*/actions/test": ("unknown", "never"),
}


def run(*command):
    return subprocess.run(command, cwd=os.environ["DESCRIPTIONS"], capture_output=True, text=True)


def typed(tool, pairs):
    """A query or form as the arguments from which an SDK would make it."""
    parameters = tool.definition.get("parameters", {})
    is_number = {name for name, schema in parameters.items() if schema["type"] == "number"}
    return {key: json.loads(it) if key in is_number or it in ("true", "false") else it for key, [it] in pairs.items()}


def arguments(tool, request):
    return typed(tool, request.query) | (typed(tool, request.body) if request.is_form else request.body or {})


def slack_call(tool, request):
    """The statement that sends this request, and the type of its reply."""
    method = "slack." + request.path.removeprefix("/api/")
    return f"{method}({json.dumps(arguments(tool, request))});", f"Awaited<ReturnType<typeof {method}>>"


def look_up(request, table):
    return next(entry for line, entry in table.items() if re.fullmatch(line, f"{request.method} {request.path}"))


def graph_literal(value):
    """An object that names its own type is held to that one."""
    if isinstance(value, list):
        return f"[{', '.join(map(graph_literal, value))}]"
    if not isinstance(value, dict):
        return json.dumps(value)
    entries = ", ".join(f"{json.dumps(key)}: {graph_literal(it)}" for key, it in value.items() if key != "@odata.type")
    if name := value.get("@odata.type", "").removeprefix("#microsoft.graph."):
        return f"exactly<graph.{name[0].upper()}{name[1:]}>({{{entries}}})"
    return f"{{{entries}}}"


def graph_call(_tool, request):
    body, reply = look_up(request, GRAPH)
    entity = re.sub("Page<(.*)>", r"\1", reply)
    selected = json.dumps([name for names in request.query.get("$select", []) for name in names.split(",")])
    return f"send<{body}>({graph_literal(request.body)}); send<(keyof ({entity}))[]>({selected});", reply


def mailchimp_endpoints():
    """The method, path and query keys of each call in Mailchimp's own client, which has no types."""
    folder = Path(os.environ["DESCRIPTIONS"], "node_modules/@mailchimp/mailchimp_marketing/src/api")
    source = "".join(file.read_text(encoding="utf-8") for file in folder.glob("*.js"))
    for query, path, method in re.findall(r"queryParams = (.*?);.*?callApi\(\s*'(.*?)', '(\w+)'", source, re.DOTALL):
        yield f"{method} /3.0" + re.sub(r"\{.*?\}", "[^/]+", path), set(re.findall(r"'(\w+)':", query))


def field_claims(reply, field):
    """For each fact about a field, a statement that compiles only if the fact holds."""
    value = reply
    for key in field.path:
        parent, value = value, f"Item<{value}>" if key is None else f"Get<{value}, {json.dumps(key)}>"
    name = json.dumps(key or "")
    tests = {
        "present": f"Has<{value}, {TYPES[field.kind]}>",
        "always": f"Always<{parent}, {name}>",
        "nullable": f"Nullable<{parent}, {name}>",
    }
    return {fact: f"send<{test}>(true);" for fact, test in tests.items()}


class SdkTypes(unittest.TestCase):
    maxDiff = None

    def check(self, pack, call, wrong, mistyped=(), wrong_fields=()):
        """
        `wrong` is a tool, and bodies for its first request that must each be refused.
        `mistyped` has words of the lines that the types are known to refuse wrongly, and `wrong_fields`
        what they wrongly say of replies.
        """
        tools, lines, claims = http_tools(pack), [], []
        for tool in tools:
            lines += [f"/* {tool.name} */ {call(tool, request)[0]}" for request in tool.requests]
            claims += [(field, field_claims(call(tool, tool.requests[0])[1], field)) for field in reply_fields(tool)]
        tool = next(tool for tool in tools if tool.name == wrong[0])
        mistakes = [call(tool, replace(tool.requests[0], body=body))[0] for body in wrong[1]]
        mistakes.append(f"send<Has<Get<{call(tool, tool.requests[0])[1]}, 'no_such_field'>, string>>(true);")

        known = [line for line in lines if any(words in line for words in mistyped)]
        questions = sorted({claim for _, by_fact in claims for claim in by_fact.values()})
        source = PRELUDE.splitlines() + lines + mistakes + questions
        with open(f"{os.environ['DESCRIPTIONS']}/{pack}.ts", "w", encoding="utf-8") as file:
            file.write("\n".join(source))
        options = ["--noEmit", "--strict", "--skipLibCheck", "--module", "nodenext", "--pretty", "false"]
        report = run("node", "node_modules/typescript/bin/tsc", *options, f"{pack}.ts").stdout
        refused = sorted({int(line) for line in re.findall(rf"^{pack}\.ts\((\d+),", report, re.MULTILINE)})
        refused = [source[line - 1] for line in refused]
        untrue = set(refused).intersection(questions)
        self.assertEqual([line for line in refused if line not in untrue], known + mistakes, report)
        findings = [(field, {fact for fact, it in by_fact.items() if it not in untrue}) for field, by_fact in claims]
        self.assertEqual(field_problems(pack, findings), list(wrong_fields))
        print(f"{pack}'s SDK: {len(lines)} requests of {len(tools)} tools, and {len(claims)} fields")

    def test_slack(self):
        bodies = [{"channel": "C1", "text": "hi", "block": []}, {"text": "hi"}]
        self.check("slack", slack_call, ("slack-send-message", bodies))

    def test_notion(self):
        endpoints = json.loads(run("node", "--eval", NOTION_ENDPOINTS).stdout)

        def call(tool, request):
            for endpoint in endpoints:
                found = re.fullmatch("/v1/" + endpoint["path"].replace("(?<", "(?P<"), request.path)
                if found and endpoint["method"].upper() == request.method:
                    self.assertLessEqual(set(request.query), set(endpoint["queryParams"]), tool.name)
                    self.assertLessEqual(set(request.body or {}), set(endpoint["bodyParams"]), tool.name)
                    name = "notion." + endpoint["name"][0].upper() + endpoint["name"][1:]
                    sent = json.dumps(found.groupdict() | arguments(tool, request))
                    return f"send<{name}Parameters>({sent});", f"{name}Response"
            self.fail(f"no endpoint is {request.method} {request.path}")

        bodies = [{"sort": {"direction": "ascending"}}, {"filter": {"property": "object", "value": "database"}}]
        self.check("notion", call, ("notion_search", bodies))

    def test_microsoft(self):
        bodies = [{"message": {"to": []}}, {"message": {"body": {"contentType": "plain"}}}]
        self.check("microsoft", graph_call, ("send_mail", bodies))

    def test_mailchimp(self):
        endpoints = dict(mailchimp_endpoints())

        def call(tool, request):
            self.assertLessEqual(set(request.query), look_up(request, endpoints), tool.name)
            body, reply = look_up(request, MAILCHIMP)
            return f"send<{body}>({json.dumps(request.body)});", reply

        bodies = [{"email": "a@example.com"}, {"email_address": "a@example.com", "status": "archived"}]
        # The types are the community's, and have text for these two numbers.
        web_id = "Campaign.web_id is in no reply as integer"
        self.check("mailchimp", call, ("mailchimp-add-list-member", bodies), ['"template"'], [web_id])
