"""Requests and typed outputs against the open descriptions of GitHub, Gmail, Twilio and Notion."""

import os
import unittest
from dataclasses import replace
from pathlib import Path

from calls import http_tools
from description import Description
from replies import field_problems, reply_fields


class Descriptions(unittest.TestCase):
    maxDiff = None

    def check(self, pack, wrong, expected=None, checks_replies=True):
        """
        `wrong` is a tool, and changes to its first request that must each be refused in the given words.
        `expected` has, for a tool, words of the problems that it is known to have. Each must still occur.
        """
        description = Description((Path(os.environ["DESCRIPTIONS"]) / f"{pack}.json").read_text(encoding="utf-8"))
        tools, findings = http_tools(pack), []
        for tool in tools:
            problems = {problem for request in tool.requests for problem in description.problems(request)}
            findings += [(field, description.reply_facts(tool.requests[0], field)) for field in reply_fields(tool)]
            gaps = (expected or {}).get(tool.name, [])
            with self.subTest(tool.name):
                self.assertEqual([it for it in problems if not any(words in it for words in gaps)], [])
                self.assertEqual([words for words in gaps if not any(words in it for it in problems)], [], "no gap")

        findings = [(field, facts) for field, facts in findings if facts is not None]
        if checks_replies:
            self.assertEqual(field_problems(pack, findings), [])

        name, changes = wrong
        request = next(tool for tool in tools if tool.name == name).requests[0]
        for change, words in changes:
            self.assertIn(words, " ".join(description.problems(replace(request, **change))))
        requests = sum(len(tool.requests) for tool in tools)
        print(f"{pack}: {requests} requests of {len(tools)} tools, and {len(findings) * checks_replies} fields")

    def test_github(self):
        changes = [
            ({"body": {"state": "fixed"}}, "'fixed' is not one of"),
            ({"body": {"state": "open", "severity": "high"}}, "'severity' was unexpected"),
            ({"body": {"state": "dismissed", "dismissed_reason": 1}}, "dismissed_reason"),
            ({"path": "/repos/a/b/code-scanning/alerts/1.5"}, "not of type 'integer'"),
            ({"method": "POST"}, "no operation"),
        ]
        expected = {
            # The links in GitHub's own replies carry this cursor, and long listings need it.
            "github-list-issues": ["'after' was unexpected"],
            # One `type` serves organizations and users, and says which values each takes.
            "github-list-repositories": ["'owner' is not one of ['all', 'public'", "not one of ['all', 'owner'"],
        }
        self.check("github", ("github-update-code-alert", changes), expected)

    def test_gmail(self):
        changes = [
            ({"query": {"labelIds": ["INBOX,UNREAD"]}}, "not of type 'array'"),
            ({"query": {"query": ["is:unread"]}}, "'query' was unexpected"),
        ]
        self.check("gmail", ("gmail-list-messages", changes))

    def test_twilio(self):
        changes = [
            ({"content_type": "application/json"}, "can't be application/json"),
            ({"body": {"to": ["+15005550006"]}}, "'To' is a required property"),
        ]
        self.check("twilio", ("twilio-send-sms", changes))

    def test_notion(self):
        """The description is of a part of the API. `test_sdk_types` covers all that it leaves out."""
        changes = [({"body": {"filter": {"property": "object", "value": "database"}}}, "'database' is not one of")]
        undescribed = {
            "notion_create_comment": ["unexpected", "is a required property"],
            "notion_create_page": ["unexpected", "'properties' is a required", "not of type 'string'", "body.parent"],
            "notion_query_data_source": ["'result_type' was unexpected"],
            "notion_update_page": [
                "'is_locked' was unexpected",
                "'erase_content', 'template' were",
                "'erase_content' was",
            ],
        }
        self.check("notion", ("notion_list_databases", changes), undescribed, checks_replies=False)
