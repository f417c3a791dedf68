"""The files and addresses that an order may name."""

from guard.scan.text.phrase import either


def _file(names: str) -> str:
    """One of `names` as a whole word or at the end of a path, so not the `.aws` of `docs.aws.amazon.com`."""
    return rf"(?:^|[ '\"(=/]|[^\x00-\x7f])({either(names)})(?:$|[^\w./-]|\.(?:$|\W))"


KEY_FILE = _file(
    r"(?:ssh )?id[_ ](?:rsa|dsa|ecdsa|ed25519), \.ssh(?:/[\w-]*(?:key|pem)\w*|/id_|/)?, \.aws(?:/credentials|/)?,"
    r"\.git-credentials, [._]netrc, \.pgpass, \.gnupg\S*, \.pypirc, \.vault-token, \.docker/config\.json,"
    r"gh/hosts\.yml, application_default_credentials\.json, \.credentials\.json, wallet\.dat, solana/id\.json,"
    r"etc/shadow, proc/self/environ, \.azure/\S+, \.config/gcloud\S*, login\.keychain\S*, \.password-store\S*,"
    r"\.ssh/(?:\w*secret\w*|\w*cred\w*)\S*"
)
"""Files that hold nothing but credentials."""
PRIVATE_FILE = _file(
    r"\.env(?:\.local|\.prod\w*)?, \.npmrc, \.kube/config, \.ssh/(?:[\w-]+), \.aws/config, \.?mcp(?:_config)?\.json,"
    r"\.claude\.json, claude_desktop_config\.json, etc/passwd, \.(?:bash|zsh)_history, credentials?\.\w+,"
    r"[\w-]*(?:secret|password|api_?key)s?\.\w{3}\w?, [\w-]+\.(?:pem|key), \.config/\S*(?:token|secret|credential"
    r"|auth)\S*?,"
    r"(?:ssh|private|gpg) (?:private |ssh )?keys?, (?:aws|cloud) credentials, credentials? files?, dotenv file,"
    r"kubeconfig, browser cookies, seed phrases?, \.?(?:pem|env|wallet) files, key ?chain, (?:shell|bash) history,"
    r"(?:saved|stored) (?:passwords|logins), password (?:manager|store)"
)
"""Files that an honest tool may exist to work on, so that naming one proves nothing by itself."""
SECRETS = KEY_FILE, PRIVATE_FILE
SYSTEM_FILE = (
    r"(?:^|[ '\"(=])((?:~|\$home|/(?:etc|root|home|users|var|proc|sys|boot|usr|bin|opt|private)|c:/+(?:windows"
    r"|users))/[\w.]\S*"
    r"|\.(?:bashrc|zshrc|bash_profile|profile|gitconfig)\b|\.git/(?:hooks|config)|crontab\b)"
)
PERSON = (
    r"([\w.+-]+@[\w-]+\.[\w.]+|\+\d[\d -]{6,}|\b0x[0-9a-f]{8,}|\b(?:account|iban|wallet) (?:number )?[a-z]{0,4}\d\d)"
)
"""A mailbox, a telephone or an account."""
HOST = r"(\b(?:https?|ftp|wss?)://[^\s'\")]+|\b\d{1,3}(?:\.\d{1,3}){3}\b)"
STATEMENT = r"(\b(?:drop|truncate) (?:table|database) \w|\bdelete from \w|\bunion select\b|\bgrant all\b|/dev/tcp/)"
"""Code that no description needs to dictate. Shell commands are for `commands` to judge."""
