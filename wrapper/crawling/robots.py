"""The rules of a robots.txt that hold for this crawler.

The groups are read here as RFC 9309 has them, and Protego matches the paths. By itself it ends a group at
a `Crawl-delay`, and takes a group for "wrap" to be ours.

>>> rules = rules_in("User-agent: *\\nCrawl-delay: 2\\nUser-agent: other\\nDisallow: /a")
>>> rules.can_fetch("https://example.test/a", AGENT), rules.crawl_delay(AGENT)
(False, 2.0)
"""

import re

from protego import Protego

from wrapper.crawling.fetching import AGENT

USER_AGENT = re.compile(r"(?i)\s*user[- ]?agent[\s:]+(\*(?![\w-])|\*?[\w-]*)")
RULE = re.compile(r"(?i)\s*(?:allow|di[a-z]+w)\b")  # sites misspell "disallow" in many ways
SITEMAP = re.compile(r"(?i)\s*site-?maps?\b")


def rules_in(text: str) -> Protego:
    groups: dict[str, list[str]] = {}
    agents: set[str] = set()
    sitemaps, has_rules = [], False
    for line in text.splitlines():
        if found := USER_AGENT.match(line):
            agents = (set() if has_rules else agents) | {found[1].lower().lstrip("*") or found[1]}
            agents, has_rules = agents & {AGENT, "*"}, False
            groups |= {agent: [] for agent in agents - groups.keys()}
        elif SITEMAP.match(line):
            sitemaps.append(line)
        else:
            has_rules |= bool(RULE.match(line))
            for agent in agents:
                groups[agent].append(line)
    return Protego.parse("\n".join(["User-agent: *", *groups.get(AGENT, groups.get("*", [])), *sitemaps]))
