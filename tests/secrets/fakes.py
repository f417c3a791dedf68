"""Credentials made up at run time, so that no file holds one."""

import base64
import random
import string
import textwrap

from tests.audit.entries import generated

URLSAFE = string.ascii_letters + string.digits + "_-"
PASSWORD = "plum-Orchid-4711-x"


def hexadecimal(length, seed=1):
    return generated(length, "0123456789abcdef", seed)


def b64(data):
    return base64.b64encode(data if isinstance(data, bytes) else data.encode()).decode()


def key_lines(kind="RSA ", size=610):
    body = textwrap.wrap(b64(random.Random(size).randbytes(size)), 64)
    return [f"-----BEGIN {kind}PRIVATE" + " KEY-----", *body, f"-----END {kind}PRIVATE" + " KEY-----"]


def jwt(claims='{"sub":"u-1","role":"admin"}'):
    return ".".join([b64('{"alg":"HS256"}').rstrip("="), b64(claims).rstrip("="), generated(43)])


def _tokens():
    g, h, upper = generated, hexadecimal, string.ascii_uppercase + "234567"
    return {
        "1Password token": ["ops_" + "eyJ" + g(200)],
        "age key": ["AGE-SECRET-" + "KEY-1" + g(58, upper)],
        "Airtable token": ["pat" + g(14) + "." + h(64)],
        "Alibaba Cloud access key": ["LTAI" + g(20)],
        "Artifactory token": ["AKCp" + g(69), "cmVmdGtu" + g(56)],
        "Atlassian token": ["ATATT3" + g(177) + "=" + h(8).upper(), "ATBB" + g(32)],
        "AWS access key": ["AKIA" + g(16, upper), "ASIA" + g(16, upper)],
        "AWS Bedrock key": ["ABSK" + g(128), "bedrock-api-key-" + g(200)],
        "Azure client secret": [g(3) + "8Q~" + g(34)],
        "Azure key": [g(52) + "JQQJ99" + g(26)],
        "Buildkite token": ["bkua_" + h(40)],
        "CircleCI token": ["CCIPAT_" + g(22) + "_" + h(40)],
        "Cloudflare token": ["cfut_" + g(48)],
        "Cargo token": ["cio" + g(32)],
        "Databricks token": ["dapi" + h(32)],
        "DigitalOcean token": ["doo_v1_" + h(64)],
        "Discord webhook": ["discord.com/api/webhooks/80351110224678912/" + g(68)],
        "Docker token": ["dckr_pat_" + g(27), "dckr_oat_" + g(32)],
        "Doppler token": ["dp.pt." + g(43), "dp.st.dev." + g(43)],
        "Fly.io token": ["fo1_" + g(43), "fm2_" + g(300)],
        "GitHub token": ["ghp_" + g(36), "gho_" + g(36), "github_pat_" + g(22) + "_" + g(59), "ghs_71_" + jwt()],
        "GitLab token": ["glpat-" + g(20, URLSAFE), "glpat-" + g(34) + ".01." + h(9), "glagent-" + g(50)],
        "Google API key": ["AIza" + g(35, URLSAFE)],
        "Google OAuth secret": ["GOCSPX-" + g(28), "ya29." + g(120), "ya29.c." + g(120), "1//0" + g(99)],
        "Grafana token": ["glsa_" + g(32) + "_" + h(8), "glc_" + "eyJ" + g(90)],
        "Heroku key": ["HRKU-" + g(60)],
        "Hugging Face token": ["hf_" + g(34, string.ascii_letters)],
        "Mapbox token": ["sk." + "eyJ" + g(60) + "." + g(22)],
        "model API key": [
            *("sk-ant-api03-" + g(95, URLSAFE), "sk-proj-" + g(156, URLSAFE), "sk-" + g(48), "sk-" + h(32)),
            *("gsk_" + g(52), "xai-" + g(80), "r8_" + g(37), "nvapi-" + g(64), "lsv2_pt_" + h(32) + "_" + h(10)),
        ],
        "Netlify token": ["nfp_" + g(36)],
        "npm token": ["npm_" + g(36)],
        "NuGet key": ["oy2" + g(43, string.ascii_lowercase + "234567")],
        "PlanetScale token": ["pscale_pw_" + g(43)],
        "Postman key": ["PMAK-" + h(24) + "-" + h(34)],
        "Pulumi token": ["pul-" + h(40)],
        "PyPI token": ["pypi-" + "AgE" + g(150, URLSAFE)],
        "RubyGems key": ["rubygems_" + h(48)],
        "SendGrid key": ["SG." + g(22) + "." + g(43)],
        "Sentry token": ["sntrys_" + "eyJ" + g(120) + "=_" + g(43)],
        "service token": ["sbp_" + h(40), "lin_api_" + g(40), "dop_v1_" + h(64)],
        "Shopify token": ["shpss_" + h(32)],
        "Slack token": ["xoxb-" + "2048-4096-" + g(24), "xoxe." + "xoxp-1-" + g(160)],
        "Slack webhook": ["hooks.slack.com/services/" + "T01AB/B02CD/" + g(24)],
        "SonarQube token": ["squ_" + h(40)],
        "Square token": ["sq0atp-" + g(22)],
        "Stripe key": ["sk_live_" + g(99), "rk_test_" + g(99), "whsec_" + g(32)],
        "Supabase key": ["sb_secret_" + g(31)],
        "Tailscale key": ["tskey-auth-" + g(17) + "-" + g(33)],
        "Telegram bot token": ["7204519863:" + "AA" + g(33)],
        "Terraform Cloud token": [g(14) + ".atlasv1." + g(67)],
        "Vault token": ["hvs." + g(90), "hvb." + g(130)],
        "Vercel token": ["vcp_" + g(56)],
    }


TOKENS = _tokens()
