// What to change: the findings of findings.txt, each with a link to its place on the map.

const FIRST_CASES = 3;

function caseItem({evidence, place: target}) {
  const hasColumn = ["column", "chunk", "page"].includes(target.level);
  const follow = () => {
    go(hasColumn ? target : {level: target.level, group: target.group});
    byId("map").scrollIntoView();
    const blocks = [...byId("lanes").querySelectorAll('[tabindex="0"]')];
    blocks.at(hasColumn ? -1 : 0)?.focus({preventScroll: true});
  };
  const name = hasColumn ? [element("b", "", file.columns[target.column].name), ": "] : [];
  return element("li", "", button("link", follow, ...name, evidence));
}

function caseList(cases) {
  return element("ul", "", ...cases.map(caseItem));
}

function findingCard({rule, severity, bytes, advice, how, count, cases}) {
  const card = element("div", `card finding ${severity}`);
  card.append(element("h3", "", `${severity}: ${rule}`, element("span", "quiet", ` (${size(bytes)} at stake)`)));
  card.append(caseList(cases.slice(0, FIRST_CASES)));
  if (count > FIRST_CASES) {
    const more = element("details", "", element("summary", "", counted(count - FIRST_CASES, "more column")));
    more.append(caseList(cases.slice(FIRST_CASES)));
    if (count > cases.length) more.append(element("p", "quiet", "reports/findings.json has the rest."));
    card.append(more);
  }
  card.append(element("p", "", advice));
  if (how) card.append(element("p", "", element("code", "", how)));
  return card;
}

function showFindings() {
  const list = byId("finding-list");
  list.append(...file.findings.map(findingCard));
  if (file.findings.length === 0) {
    list.append(element("p", "", "Nothing stands out. reports/tuning.txt measures whether other settings would do better."));
  }
  if (file.minorRules) {
    list.append(element("p", "quiet", `Too small to matter here: ${file.minorRules.join(", ")}.`));
  }
}
