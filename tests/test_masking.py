"""Each format of credential, with a look-alike that must stay."""

import pytest

from recall.system.masking import FORMATS, MASK, redact

R = "Zq7x" * 40
BEGIN, END = (f"-----{word} RSA PRIV" + "ATE KEY-----" for word in ("BEGIN", "END"))
# The text before the secret, the secret, and the look-alike.
EXAMPLES = {
    "GitHub": ("", "gh" + "p_" + R[:36], "highp_" + "precision" * 4),
    "GitHub, fine-grained": ("", "github" + "_pat_" + R[:60], "github_pat_expiry_warning_days_default"),
    "GitLab": ("", "gl" + "rt-" + R[:26], "glpat-rotation-policy-for-runners"),
    "Anthropic, OpenAI": ("?q=key%3D", "sk" + "-ant-api03-" + R[:40], "task-proj-2026-inventory-reconciliation"),
    "OpenAI, older": ("\\t", "sk" + "-" + R[:48], "disk-20260304InventoryReconciliation"),
    "Voyage": ("", "pa" + "-" + R[:43], "pa-1234-Add-retry-logic-to-the-payment-webhook-handler"),
    "Stripe": ("", "sk" + "_test_" + R[:24], "network_test_connection_timeout_ms"),
    "Slack": ("", "xox" + "b-1234-" + R[:20], "xoxb-your-token-goes-here"),
    "Slack webhook": ("hooks.slack.com/services/", "T01/B02/" + R[:24], "hooks.slack.com/services/docs"),
    "AWS key id": ("", "AK" + "IA" + R[:16].upper(), "EURASIANDEVELOPMENTBANKREPORT"),
    "AWS secret": ('secretAccessKey: "', R[:40], "the secret access key is in the vault"),
    "AWS secret, in the console's CSV": ("AK" + "IA" + "ZQ7X" * 4 + ",", R[:40], "commit," + R[:40]),
    "AWS session": ("aws_session_token = ", R[:120], "session token = expired"),
    "Google key": ("", "AI" + "za" + R[:35], "xAIza" + "b" * 35),
    "Google OAuth": ("", "GOC" + "SPX-" + R[:28], "maya29.summer-holiday-photographs"),
    "Hugging Face": ("", "hf" + "_" + R[:34], "vhf_" + "frequency" * 4),
    "npm": ("", "npm" + "_" + R[:36], "npm_config_registry_timeout_in_milliseconds"),
    "PyPI": ("", "pypi" + "-AgE" + R[:60], "pypi-publishing-with-trusted-publishers-and-tokens"),
    "DigitalOcean": ("", "doo" + "_v1_" + "a1" * 32, "dop_v1_schema"),
    "SendGrid": ("", f"SG.{R[:22]}.{R[:43]}", f"MSG.{'header' * 4}.{'payload' * 6}"),
    "age": ("", "AGE-SECRET" + "-KEY-1" + R[:58].upper(), "AGE-SECRET-KEY-1..."),
    "JWT": ("", f"eyJ{R[:16]}.eyJ{R[:16]}.{R[:24]}", "surveyJanuary2026.responses.csv"),
    "Bearer": ("Bearer ", R[:32], "the bearer src/auth/v2/middleware/check.py"),
    "Authorization": ("Authorization: Basic ", R[:24], "Authorization: basic checks"),
    "API key header": ("x-api-key: ", R[:24], "x-api-key: $MY_SERVICE_API_KEY"),
    "Password in a URL": ("postgres://ana:", "hun/ter2", "oci://alpine:3.19@sha256:0a1b"),
    "Environment variable": ("export DB_PASSWORD=", "Tr0ub4dor#9", "DB_PASSWORD=$VAULT_2026 MAX_TOKEN=40000000"),
    "Quoted password": ('{"password": "', "Tr0ub4dor#9", '{"secret": "ferry-db-2026"}'),
    "Password as a parameter": ("Server=db;Password=", "Tr0ub4dor#9", "login(user, password=hashed2026)"),
    "curl": ("curl -s -u ana:", "hunter22", "curl -u ana:$PASS && docker run -u 1000:100000"),
}


@pytest.mark.parametrize("name", FORMATS)
def test_a_credential_is_masked_and_its_look_alike_is_not(name):
    before, secret, look_alike = EXAMPLES[name]
    after = {"Password in a URL": "@db works", "Quoted password": '" works'}.get(name, " works")
    assert redact(f"{before}{secret}{after}") == f"{redact(before)}{MASK}{after}"
    assert redact(look_alike) == look_alike


@pytest.mark.parametrize(
    "key",
    [
        f"1\t{BEGIN}\n2\t{R[:64]}\n3\t{R[:64]}",
        f"{BEGIN}\nProc-Type: 4,ENCRYPTED\nDEK-Info: AES-128-CBC,AB12\n\n{R[:64]}\n{R[:8]}==\n{END}",
        f"{BEGIN}\\n{R[:64]}\\n{R[:12]}\\n{END}",
        f'"{BEGIN}\\n" +\n  "{R[:64]}\\n" +\n  "{R[:12]}\\n" +\n  "{END}"',
        f"{BEGIN}{R[:128]}{END}",
    ],
)
def test_a_private_key_as_people_paste_it(key):
    assert R[:4] not in redact(key)
    assert redact(key).count("\n") == key.count("\n")


def test_prose_between_the_markers_of_a_key_stays():
    text = f"It starts with {BEGIN}.\n\nMarta rotates it monthly.\n\nIt ends with {END}."
    assert redact(text) == text


def test_private_key_is_masked_line_for_line():
    key = "-----BEGIN RSA PRIVATE KEY-----\n" + ("Zq7x" * 16 + "\n") * 3
    assert redact(f"a\n{key}-----END RSA PRIVATE KEY-----\nb") == "a\n[redacted]\n\n\n\n\nb"
    assert redact(f"a\n{key}\nthe rest") == "a\n[redacted]\n\n\n\n\nthe rest"
    assert redact("postgres://ana:hunter2@db/x") == "postgres://ana:[redacted]@db/x"


def test_ordinary_text_is_not_masked():
    text = "the task-20260304InventoryReconciliation ran sk-learn at https://example.org:8080/a@b"
    assert redact(text) == text


@pytest.mark.parametrize(
    "code",
    [
        'SECRET_KEY=os.environ["KEY_2026"]',
        "API_KEY=load_key2(path)",
        "TOKEN=SERVICE_TOKEN_V2",
        "PRIVATE_KEY=/etc/ssl/ferry2026.pem",
        "SECRET: ferry-db-2026",
        "PASSWORD=changeme",
    ],
)
def test_a_secret_name_with_no_secret_after_it_stays(code):
    assert redact(code) == code


def test_escaped_slashes_and_numbered_tokens():
    assert "hunter2" not in redact(r"https:\/\/ana:hunter2@db\/x")
    assert redact(f"Bearer 12|{R[:40]}") == f"Bearer {MASK}"
