"""What the rules can do about a shop that did not start, or whose pages lacked their scripts."""

import copy
import re
import shlex
import shutil
from urllib.parse import urlsplit

from tillproof.core.results import Problem
from tillproof.learn.drafting.draft import Draft
from tillproof.learn.drafting.starting.command import COPY
from tillproof.learn.drafting.starting.frameworks import framework_of, seed_commands
from tillproof.learn.drafting.starting.plan import serve_from_npm
from tillproof.learn.drafting.starting.project import Project
from tillproof.learn.drafting.starting.roles import is_secret, role_of
from tillproof.learn.drafting.starting.settings import made_up, value_by_role
from tillproof.learn.drafting.starting.variables import Variable
from tillproof.shop.cdn.addresses import HOSTS, asset_at

_COMPLAINT = re.compile(r"(?i)KeyError|missing|not set|required|must be|undefined|set the")
_VARIABLE = re.compile(r"\b[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+\b")
_NOT_IN_THE_ENVIRONMENT = re.compile(r"KeyError: '([A-Z][A-Z0-9_]+)'")
_OTHER_PORT = re.compile(r"The shop listens on port (\d+)")


def mend_the_start(draft: Draft, project: Project, problem: Problem) -> str | None:
    """Says what it changed, if anything."""
    if (found := _OTHER_PORT.search(problem.hint)) and "url" not in draft["shop"]:
        draft["shop"]["url"] = f"http://localhost:{found[1]}"
        return f"The shop keeps to port {found[1]}."
    complaints = filter(_COMPLAINT.search, problem.output.splitlines()[-8:])
    names = dict.fromkeys(name for line in complaints for name in _VARIABLE.findall(line))
    wanted = [name for name in names if project.mentions(rf"(?i)\b{name}\b")]
    # A package's own code may ask for one, which the shop's source never names.
    wanted += _NOT_IN_THE_ENVIRONMENT.findall(problem.output)
    added = {
        name: _value_for(name, draft, project) for name in wanted if name not in draft["shop.env"]
    }
    draft["shop.env"] |= added
    return f"The shop needs {', '.join(added)}." if added else None


def _value_for(name: str, draft: Draft, project: Project) -> str:
    if role_of(Variable(name)) == "db":
        address: str = draft["orders"].get("database", f"sqlite:///{COPY}/shop.db")
        return address if name.endswith(("URL", "URI")) else address.removeprefix("sqlite:///")
    value = value_by_role(Variable(name), project, draft)
    return value or (made_up(name) if is_secret(name, "") else "")


def with_seeds(draft: Draft, project: Project) -> Draft | None:
    """For a database that is there and may be empty. Only the copy is seeded."""
    framework = framework_of(project)
    commands = framework.fill if framework else seed_commands(project)
    if set(commands) <= set(map(str, draft["seed"].get("before_start", ()))):
        return None
    seeded = copy.deepcopy(draft)
    seeded.extend("seed", "before_start", *commands)
    return seeded


def mend_the_scripts(draft: Draft, project: Project, addresses: set[str]) -> str | None:
    """For scripts that the source does not name, as when a package brings its own pages."""
    served = draft["hosts.files"].keys()
    assets = [asset for address in sorted(addresses) if (asset := asset_at(address))]
    commands = " ".join(draft["setup"].get("run", ()))
    new = [
        a for a in assets if a.address not in commands and not project.mentions(re.escape(a.path))
    ]
    if shutil.which("npm") and (
        new := [a for a in new if a.host not in served or a.host in commands]
    ):
        serve_from_npm(draft, {a.host for a in new}, shlex.join(asset.address for asset in new))
        return f"Its pages need {', '.join(asset.package for asset in new)}, which npm has too."
    hosts = {urlsplit(address).hostname for address in addresses} & set(HOSTS)
    if wanted := sorted(map(str, hosts - served - set(draft["hosts"].get("allow", ())))):
        draft.extend("hosts", "allow", *wanted)
        return f"Its pages need {', '.join(wanted)}, of which no copy can be had, so it is allowed."
    return None
