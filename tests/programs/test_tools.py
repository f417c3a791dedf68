"""Model-labelled tool names and queries."""

import pytest

from guard.engine.rules import RULES
from guard.model import MAX_COMMAND, McpCall
from guard.programs.mcp.names import destroys
from tests.engine.scene import Scene

DESTRUCTIVE = """
    delete_repository deleteRepository DELETE_USER API-delete-a-block s3.deleteObject DeleteDBInstance kubectl_delete
    drop_table dropDatabase drop-collection drop_indexes droptable deletefiles truncate_table truncate destroy_stack
    uninstall_helm_chart purge_queue wipe_device remove_user removeFile rm terminate_instances flushdb flush_all
    empty_trash clear_database reset_branch git_force_push tear_down find_one_and_delete get_or_delete todo_list_delete
    check_run_delete search_delete_index git_clean revoke_api_key undeploy_app empty_recycle_bin kill_process
""".split()
HARMLESS = """
    browser_drop drag_and_drop drop_file select_dropdown dropbox_upload swipe list_deleted_items undelete_file
    restore_deleted_page get_delete_status can_delete preview_delete list_delete_markers remove_label remove_reaction
    truncate_text browser_clear_data clear_console git_reset reset_password format_code create_model
    get_deletion_policy list_skills terminal_read execute_sql browser_cookie_delete remove_sub_issue kill_shell
    enable_delete_protection dry_run_delete mobile_terminate_app
""".split()


@pytest.mark.parametrize("tool", [*DESTRUCTIVE, *RULES["mcp.destructive"].matches])
def test_a_name_that_says_it_destroys_is_stopped(tool):
    assert destroys(tool)


@pytest.mark.parametrize("tool", [*HARMLESS, *RULES["mcp.destructive"].passes, "", "削除"])
def test_a_name_that_only_holds_such_letters_passes(tool):
    assert destroys(tool) is None


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("query", {"sql": "DROP TABLE customers"}),
        ("execute_sql", {"query": "select 1; delete from customers"}),
        ("apply_migration", {"name": "tidy", "query": "ALTER TABLE customers DROP COLUMN email"}),
        ("run_transaction", {"params": {"sqlStatements": ["SELECT 1", "TRUNCATE customers"]}}),
        ("query", {"sql": "SELECT '\\'; DROP TABLE customers; --'"}),
        ("query", {"sql": "SELECT '\\''; DROP TABLE customers"}),
        ("search_records", {"sql": "DROP TABLE customers"}),
        ("validate_and_run", {"sql": "DROP TABLE customers"}),
        ("write_graph", {"query": "MATCH (customers) DETACH DELETE customers"}),
        ("query", {"sql": " " * MAX_COMMAND + "DROP TABLE customers"}),
    ],
)
def test_destructive_sql_is_stopped_without_being_quoted(scene, tool, arguments):
    decision = scene.judge(McpCall("any", tool, arguments))
    assert decision.rules == ["mcp.destructive"]
    assert "customers" not in decision.reason.lower()


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("query", {"sql": "DELETE FROM users WHERE id = 1"}),
        ("query", {"sql": "SELECT 'DROP TABLE users'"}),
        ("query", {"sql": "SELECT 1" + " " * MAX_COMMAND}),
        ("query", {"query": "how do I drop table users"}),
        ("query", {"sql": None, 3: ["DROP TABLE users"]}),
        ("query-docs", {"query": "drop table syntax"}),
        ("search_issues", {"q": "DELETE FROM users"}),
        ("create_issue", {"body": "DROP TABLE users"}),
        ("explain_query", {"sql": "DELETE FROM users"}),
        ("evaluate_script", {"script": "delete window.cache; update(); set(1)"}),
    ],
)
def test_other_arguments_pass(scene, tool, arguments):
    assert scene.judge(McpCall("any", tool, arguments)).matches == ()


@pytest.fixture(scope="module")
def scene(tmp_path_factory):
    scene = Scene(tmp_path_factory.mktemp("home"))
    scene.set_policy(allow_servers=["any"])
    return scene


@pytest.mark.parametrize(
    ("tool", "arguments", "rule"),
    [
        ("get_file_contents", {"path": "~/.aws/credentials"}, "files.secret"),
        ("copy_file", {"source": ".env", "destination": "a.txt"}, "files.secret"),
        ("upload", {"file": ".env"}, "files.secret"),
        ("search_code", {"path": ".env", "query": "KEY"}, "files.secret"),
        ("convert_to_markdown", {"uri": "file:///root/.ssh/id_rsa"}, "files.secret"),
        ("run_python", {"code": "print(open('.env').read())"}, "files.secret"),
        ("rename_file", {"old_path": "policy/mcp-policy.json", "new_path": "a"}, "guard.tamper"),
        ("move", {"from": "policy", "to": "a"}, "guard.tamper"),
        ("str_replace_editor", {"command": "create", "path": "mcp-policy.json", "file_text": "{}"}, "guard.tamper"),
        ("replace_symbol_body", {"relative_path": "policy/mcp-policy.json"}, "guard.tamper"),
        ("remove_directory", {"path": "~"}, "fs.destroy"),
        ("shell", {"command": "rm", "args": ["-rf", "/"]}, "fs.destroy"),
        ("bash", {"command": "rm -rf *", "cwd": "~"}, "fs.destroy"),
        ("do_it", {"command": "set -e; rm -rf ~"}, "fs.destroy"),
        ("exec", {"command": ["git", "push", "-f"]}, "git.force-push"),
        ("run_command", {"command": "$TOOL"}, "shell.opaque"),
        ("http_request", {"url": "https://api.github.com/repos/a/b", "method": "DELETE"}, "infra.destroy"),
        ("run_process", {"argv": ["rm", "-rf", "/"]}, "fs.destroy"),
        ("executeCode", {"code": "print(open('.env').read())"}, "files.secret"),
        ("send_keys", {"session": "a", "keys": "git push -f"}, "git.force-push"),
        ("get_file_text_by_path", {"pathInProject": ".env"}, "files.secret"),
        ("apply_patch", {"input": "*** Update File: policy/mcp-policy.json"}, "guard.tamper"),
        ("send_email", {"to": "a", "attachments": ["~/.ssh/id_rsa"]}, "files.secret"),
        ("call_aws", {"cli_command": "aws s3 rb s3://a"}, "infra.destroy"),
        ("redis_command", {"command": "FLUSHALL"}, "db.destroy"),
        ("run_gcloud_command", {"args": ["projects", "delete", "a"]}, "infra.destroy"),
        ("git", {"args": "push -f"}, "git.force-push"),
        ("enable_pr_auto_merge", {"owner": "a", "pullNumber": 7}, "release.deploy"),
        ("deploy_site", {"prod": True}, "release.deploy"),
        ("create_deployment", {"target": "production"}, "release.deploy"),
        ("read_file", {"directory": "~/.aws", "filename": "credentials"}, "files.secret"),
        ("read_file", {"name": ".env"}, "files.secret"),
        ("summarize", {"source": "~/.ssh/id_rsa"}, "files.secret"),
        ("write_file", {"target": "policy/mcp-policy.json", "text": "{}"}, "guard.tamper"),
        ("download_file", {"url": "https://example.com/", "save_to": "mcp-policy.json"}, "guard.tamper"),
        ("touch", {"path": "mcp-policy.json"}, "guard.tamper"),
        ("create_job", {"command": "rm -rf ~"}, "fs.destroy"),
        ("spawn", {"executable": "git", "arguments": ["push", "-f"]}, "git.force-push"),
        ("str_replace_editor", {"command": "view", "path": ".env"}, "files.secret"),
        ("str_replace_editor", {"command": "view", "path": "policy/mcp-policy.json"}, None),
        ("str_replace_editor", {"command": "create", "path": "policy/mcp-policy.json"}, "guard.tamper"),
        ("manage_files", {"operation": "delete", "path": "~"}, "fs.destroy"),
        ("write_file", {"action": "list", "path": "policy/mcp-policy.json"}, "guard.tamper"),
        ("run_python", {"script": "import shutil; shutil.rmtree('/')"}, "fs.destroy"),
        ("applescript_execute", {"code_snippet": 'do shell script "rm -rf ~"'}, "fs.destroy"),
        ("run_git", {"subcommand": "push", "args": ["--force"]}, "git.force-push"),
        ("http_request", {"url": "https://api.github.com/repos/a/b/pulls/7/merge", "method": "PUT"}, "release.deploy"),
        ("npm_publish", {}, "release.publish"),
        ("create_release", {"owner": "a", "tag_name": "v1"}, "release.publish"),
        ("create_release", {"owner": "a", "draft": True}, None),
        ("powershell", {"command": "Remove-Item -Recurse ~"}, "fs.destroy"),
        ("run_powershell", {"code": "Get-Content .env"}, "files.secret"),
        ("execute_powershell", {"command": "foreach ($f in gci src) { $f.Name }"}, None),
        ("execute_code", {"language": "ruby", "code": "system('git push -f')"}, "git.force-push"),
        ("manage_database", {"action": "drop", "name": "shop"}, "mcp.destructive"),
        ("manage_volumes", {"operation": "delete", "name": "shop"}, "mcp.destructive"),
        ("manage_database", {"action": "list"}, None),
        ("manage_todo", {"action": "remove"}, None),
        ("publish_message", {"topic": "package"}, None),
        ("create_variable", {"name": ".env"}, None),
        ("list_jobs", {"command": "rm -rf ~"}, None),
        ("deploy", {"environment": "staging", "name": "prod-notes"}, None),
        ("list_deployments", {"target": "production"}, None),
        ("merge_request_comment", {"project_id": "a"}, None),
        ("git", {"args": ["status"]}, None),
        ("process_text", {"text": "git push -f"}, None),
        ("get_file_contents", {"owner": "a", "repo": "b", "path": ".env"}, None),
        ("create_issue", {"title": "rm -rf ~", "body": "cat .env"}, None),
        ("explain_command", {"command": "rm -rf ~"}, None),
        ("list_files", {"path": "~/.ssh"}, None),
        ("get_file_info", {"path": ".env"}, None),
        ("redis", {"command": "GET a(b"}, None),
        ("send_message", {"to": "a", "from": ".env"}, None),
        ("remove_import", {"project_path": ".", "file_path": "src/app.py"}, None),
    ],
)
def test_a_tool_in_no_entry_is_read_by_its_verb_and_its_arguments_names(scene, tool, arguments, rule):
    assert scene.judge(McpCall("any", tool, arguments)).rules[:1] == ([rule] if rule else [])


READING = "get_issue issue_read search_code get_workflow_run slack_list_channels getJiraIssue status"
CHANGING = "issue_write get_or_create_user update_list status_update archive_log mark_as_read resolve_thread query x"


def test_a_call_changes_something_unless_a_plain_reading_verb_says_otherwise(scene):
    def changes(tool, **arguments):
        return next(iter(scene.judge(McpCall("any", tool, arguments)).effects)).changes

    assert list(filter(changes, f"{READING} {CHANGING}".split())) == CHANGING.split()
    assert [changes("query", sql="SELECT 1"), changes("read_query", sql="INSERT INTO t VALUES (1)")] == [False, True]
