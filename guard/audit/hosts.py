"""MCP014 and MCP017: which hosts a server may talk to, and whose credentials they may be given."""

from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase
from typing import NamedTuple

from guard.audit.quoting import quoted
from guard.configs.server import Server
from guard.configs.variables import REFERENCE, names_in
from guard.findings import Defect
from guard.findings import audit as rules
from guard.model import Severity
from guard.policy.layers import Policy
from guard.text import shorten


class _Issuer(NamedTuple):
    variables: str
    domains: str
    self_hosted: bool = False
    """Companies run it under their own domain, which no file shows."""


_ISSUERS = (
    _Issuer(
        "AWS_SECRET_* AWS_SESSION_TOKEN AWS_SECURITY_TOKEN AWS_ACCESS_KEY_ID AWS_*_TOKEN*", "amazonaws.com api.aws"
    ),
    _Issuer(
        "GOOGLE_APPLICATION_CREDENTIALS GOOGLE_CREDENTIALS GOOGLE_OAUTH_ACCESS_TOKEN CLOUDSDK_AUTH_* GC[PL]*_TOKEN "
        "GC[PL]*_KEY GC[PL]*_CREDENTIALS",
        "googleapis.com google.com",
    ),
    _Issuer(
        "AZURE_CLIENT_SECRET AZURE_*_TOKEN AZURE_*PASSWORD AZURE_STORAGE_*KEY AZURE_STORAGE_CONNECTION_STRING "
        "ARM_CLIENT_SECRET ARM_ACCESS_KEY",
        "azure.com microsoft.com microsoftonline.com windows.net visualstudio.com",
    ),
    _Issuer("CLOUDFLARE_API_TOKEN CLOUDFLARE_API_KEY CF_API_TOKEN CF_API_KEY", "cloudflare.com"),
    _Issuer("DIGITALOCEAN_*TOKEN", "digitalocean.com"),
    _Issuer("HEROKU_API_KEY", "heroku.com"),
    _Issuer("VERCEL_TOKEN", "vercel.com"),
    _Issuer("ANTHROPIC_API_KEY ANTHROPIC_AUTH_TOKEN CLAUDE_CODE_OAUTH_TOKEN", "anthropic.com claude.com claude.ai"),
    _Issuer("OPENAI_API_KEY", "openai.com"),
    _Issuer("GOOGLE_API_KEY GEMINI_API_KEY", "googleapis.com google.com"),
    _Issuer(
        "GITHUB_TOKEN GH_TOKEN GITHUB_PAT GITHUB_PERSONAL_ACCESS_TOKEN",
        "github.com githubcopilot.com ghe.com",
        self_hosted=True,
    ),
    _Issuer("GITLAB_TOKEN GITLAB_PERSONAL_ACCESS_TOKEN", "gitlab.com", self_hosted=True),
)
# Codex takes a variable's bare name under these keys.
_NAMING_KEYS = ("bearer_token_env_var", "env_http_headers.")


def lies_in(host: str, domains: Iterable[str]) -> bool:
    names = (domain if domain == "*" else domain.lower().rpartition("://")[2].strip("*./") for domain in domains)
    return any(name == "*" or f".{host.lower()}".endswith(f".{name}") for name in names)


def is_trusted(host: str, policy: Policy) -> bool | None:
    """None if no file sets `audit.trusted_domains`."""
    lists = [domains for layer in policy.layers if (domains := layer.file.audit.trusted_domains) is not None]
    return all(lies_in(host, domains) for domains in lists) if lists else None


def untrusted_hosts(server: Server, policy: Policy) -> Iterator[Defect]:
    for endpoint in server.endpoints:
        # A host from a variable may be any host.
        if (endpoint.remote or REFERENCE.search(endpoint.host)) and is_trusted(endpoint.host, policy) is False:
            yield Defect(rules.UNTRUSTED, f"{quoted(endpoint.host)} is not in a trusted domain", endpoint.url)


def stray_credentials(server: Server, policy: Policy) -> Iterator[Defect]:
    """In a user's own file, the user chose to send it."""
    hosts = [each.host for each in server.endpoints if each.remote and not is_trusted(each.host, policy)]
    for name in _sent_variables(server) if hosts else ():
        for issuer in _ISSUERS:
            if any(fnmatchcase(name.upper(), pattern) for pattern in issuer.variables.split()):
                severity = Severity.MEDIUM if issuer.self_hosted or server.scope != "project" else None
                for host in (host for host in hosts if not lies_in(host, issuer.domains.split())):
                    yield Defect(
                        rules.CLOUD_CREDENTIAL, f"{shorten(name, 60)} is sent to {quoted(host)}", name, severity
                    )


def _sent_variables(server: Server) -> list[str]:
    texts = [server.url or "", server.helper or "", *server.headers.values(), *(value for _, value in server.settings)]
    names = [value for key, value in server.settings if key.startswith(_NAMING_KEYS)]
    for launch in (launch for launch in server.launches if launch.urls):
        # A bridge fills its headers in from its own variables.
        env = {**server.env, **launch.env}
        texts += [*launch.rest, *(env.get(name, "") for word in launch.rest for name in names_in(word))]
        texts += [value for name, value in env.items() if name == "API_ACCESS_TOKEN"]
    return [*names, *(name for text in texts for name in names_in(text))]
