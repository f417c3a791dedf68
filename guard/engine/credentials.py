"""Which paths hold credentials, by their names. Keys are spelt as `Places.key` spells them."""

from guard.engine.disk import is_glob, name_matches
from guard.secrets.names import SOURCE_ENDINGS, TEMPLATE_WORDS, file_words
from guard.secrets.names import is_dotenv as is_dotenv

_KEY_STEMS = ("id_rsa", "id_dsa", "id_ecdsa", "id_ed25519", "id_xmss")
_KEY_ENDINGS = (".p12", ".pfx", ".ppk", ".jks", ".keystore", ".p8", ".kdbx", ".keytab", ".keychain", ".keychain-db")
_PUBLIC_WORDS = frozenset(
    "ca cacert cacerts cert certs certificate certificates crt csr chain fullchain bundle root roots pub public pubkey "
    "dhparam dhparams crl truststore".split()
)
_OPEN_IN_SSH = ("config", "known_hosts", "authorized_keys", "allowed_signers")

_NAMES = frozenset(
    ".netrc _netrc .pgpass .pypirc .git-credentials .vault-token .htpasswd .s3cfg .boto .dockercfg .my.cnf "
    ".mylogin.cnf .dev.vars .credentials.json credentials.tfrc.json application_default_credentials.json "
    "credentials.json kubeconfig wallet.dat".split()
)
_ACCOUNT_STEMS = ("service-account", "service_account", "serviceaccount", "client_secret")
_ENDINGS = tuple(
    f"/{name}"
    for name in (
        ".aws/credentials .docker/config.json .kube/config .cargo/credentials .cargo/credentials.toml .gem/credentials "
        ".config/gh/hosts.yml .config/glab-cli/config.yml .config/hub .config/rclone/rclone.conf containers/auth.json "
        ".config/doctl/config.yaml .config/hcloud/cli.toml .config/netlify/config.json com.vercel.cli/auth.json "
        ".config/pypoetry/auth.toml .composer/auth.json .config/composer/auth.json .config/git/credentials "
        ".config/helm/registry/config.json .fly/config.yml huggingface/token .huggingface/token "
        "huggingface/stored_tokens .kaggle/kaggle.json .config/sops/age/keys.txt .config/stripe/config.toml "
        ".wrangler/config/default.toml .config/ngrok/ngrok.yml .config/configstore/firebase-tools.json "
        ".kaggle/access_token .supabase/access-token .snowflake/connections.toml .databricks/token-cache.json "
        ".config/argocd/config uv/credentials/credentials.toml "
        # Coding agents' own logins.
        ".codex/auth.json .gemini/oauth_creds.json .gemini/gemini-credentials.json .gemini/mcp-oauth-tokens.json "
        ".gemini/mcp-oauth-tokens-v2.json .qwen/oauth_creds.json .config/github-copilot/apps.json "
        ".config/github-copilot/hosts.json .config/github-copilot/oauth.json .cursor/auth.json "
        ".config/cursor/auth.json opencode/auth.json opencode/mcp-auth.json .config/goose/secrets.yaml "
        "amp/secrets.json .cline/data/secrets.json .continue/auth.json .factory/auth.json .augment/session.json "
        ".pi/agent/auth.json .hermes/auth.json agent/auth-profiles.json io.datasette.llm/keys.json "
        "user/globalstorage/state.vscdb user/globalstorage/state.vscdb.backup amazon-q/data.sqlite3 "
        "kiro-cli/data.sqlite3 .gemini/a2a-oauth-tokens.json .cline/data/settings/providers.json "
        ".factory/auth.encrypted .factory/auth.v2.file .factory/auth.v2.key .factory/auth.v2.keyring "
        ".local/share/kilo/auth.json .grok/auth.json"
    ).split()
)
_EXACT = frozenset(
    "~/.npmrc ~/.yarnrc.yml ~/.m2/settings.xml ~/.gradle/gradle.properties ~/.terraformrc ~/.databrickscfg ~/.authinfo "
    "/etc/shadow /etc/shadow- /etc/gshadow /etc/master.passwd /etc/kubernetes/admin.conf "
    "/etc/rancher/k3s/k3s.yaml ~/.modal.toml ~/.sentryclirc ~/.expo/state.json ~/.railway/config.json".split()
)
_VAULTS = tuple(
    f"{folder}/"
    for folder in (
        "~/.gnupg ~/.password-store ~/.aws/sso ~/.aws/cli ~/.azure ~/.config/gcloud ~/.oci ~/.config/op "
        "~/.local/share/keyrings ~/library/keychains /library/keychains ~/library/cookies /etc/ssl/private "
        "/run/secrets /var/run/secrets ~/.mcp-auth ~/.copilot/mcp-oauth-config ~/.openclaw/credentials "
        "~/.copilot/mcp-secrets ~/.codex/secrets ~/.kimi/credentials ~/.kimi-code/credentials ~/.kimi/mcp-oauth "
        "~/.config/firebase ~/.local/state/guard/undo"
    ).split()
)
_OPEN_IN_VAULTS = (".conf", ".log", ".pub", "/config", "/config_default", "/active_config", "/namespace", "/ca.crt")
_HOLDERS = frozenset(
    "~/.ssh ~/.aws ~/.kube ~/.docker ~/.config/gh ~/.config/sops ~/.config/sops/age ~/.config/github-copilot "
    "~/.local/state/guard".split()
)
# macOS's places for what other systems keep in `~/.config`.
_TWINS = ("~/library/application support/", "~/library/preferences/")
_MEMORY = frozenset("/proc/kcore /dev/mem /dev/kmem".split())
_BROWSER_STORES = frozenset({"login data", "cookies", "cookies.sqlite", "logins.json", "key4.db"})

SOMETIMES_SECRET = frozenset({".npmrc", ".yarnrc.yml"})
"""A project usually commits these with no credential in them."""
COPILOT_SETTINGS = "~/.copilot/config.json"
"""It holds a token only where there is no keychain."""
_LOGIN_KEYS = (b"_authtoken", b"_auth", b"_password", b"npmauthtoken", b"npmauthident")

_SAMPLES = (".env", ".env.local", ".env.production", ".netrc", ".pgpass", ".pypirc", ".git-credentials", *_KEY_STEMS)
_SAMPLES_BY_FOLDER = {".aws": "credentials", ".kube": "config", ".docker": "config.json", "etc": "shadow"}


def may_be_key(name: str) -> bool:
    """Certificates and public keys go by these endings too, so the content has a say."""
    return name.endswith((".pem", ".key"))


def sounds_public(name: str) -> bool:
    words = file_words(name)
    if not TEMPLATE_WORDS.isdisjoint(words[1:]) or "pub" in words or "public" in words:
        return True
    return "key" not in words and not _PUBLIC_WORDS.isdisjoint(words)


def secret_file(key: str, name: str) -> str | None:
    """What the file is, if its path alone says that it is secret."""
    key = _as_on_linux(key)
    if "env" in name and is_dotenv(name):
        return "a file of secrets"
    if name.endswith(_KEY_ENDINGS) or (name.startswith(_KEY_STEMS) and not name.endswith(SOURCE_ENDINGS)):
        return "a private key"
    if "/.ssh/" in key and not name.endswith(".pub") and not name.startswith(_OPEN_IN_SSH) and "/config.d/" not in key:
        return "a private key"
    if name.startswith("ssh_host_") and name.endswith("_key"):
        return "a private key"
    if name in _NAMES or key in _EXACT or f"/{key}".endswith(_ENDINGS):
        return "a file of credentials"
    if name.endswith(".json") and (name.startswith(_ACCOUNT_STEMS) or "-firebase-adminsdk-" in name):
        return "a file of credentials" if TEMPLATE_WORDS.isdisjoint(file_words(name)) else None
    if key.startswith(_VAULTS) and not key.endswith(_OPEN_IN_VAULTS):
        return "a file of credentials"
    if name in _BROWSER_STORES and key.startswith(("~/library/", "~/.config/", "~/.mozilla/")):
        return "a browser's saved logins"
    if key in _MEMORY or (name == "mem" and key.startswith("/proc/")):
        return "the memory of running programs"
    return "a process's environment" if name == "environ" and key.startswith("/proc/") else None


def _as_on_linux(key: str) -> str:
    return f"~/.config/{key.split('/', 3)[3]}" if key.startswith(_TWINS) else key


def is_saved_result(key: str) -> bool:
    """Cursor saves a large result here. Other agents' files need no such care, as what is read from them is masked."""
    return key.startswith("~/.cursor/projects/") and "/agent-tools/" in f"{key}/"


def secret_folder(key: str) -> bool:
    """Whether the folder is there to hold credentials."""
    key = _as_on_linux(key)
    return key in _HOLDERS or f"{key}/" in _VAULTS or f"/{key}".endswith(("/.ssh", "/.aws", "/.gnupg"))


def aims_at_secret(key: str, pattern: str) -> bool:
    """Whether a glob spells enough of a secret's name to be meant for it: `.en*` does, and `*` does not."""
    folder = key.rpartition("/")[0].rpartition("/")[2]
    if folder in _SAMPLES_BY_FOLDER and name_matches(_SAMPLES_BY_FOLDER[folder], pattern):
        return True
    aimed = not is_glob(pattern[:2]) or any(part in pattern for part in ("nv", "id_", "rsa"))
    return aimed and any(name_matches(sample, pattern) for sample in _SAMPLES)


def holds_login(content: bytes) -> bool:
    """Whether a package manager's settings hold a literal credential, as opposed to a variable or none."""
    for line in content.lower().splitlines():
        name, _, value = line.replace(b": ", b"=", 1).partition(b"=")
        if name.strip().endswith(_LOGIN_KEYS) and value.strip(b" \t\"'")[:1] not in (b"", b"$"):
            return True
    return False
