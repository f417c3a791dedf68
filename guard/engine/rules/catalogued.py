"""The rules that need no check of their own: the catalogue says which uses of which programs they stop."""

from guard.engine.rule import Rule
from guard.model import RuleId, Verdict

RULES = (
    Rule(
        RuleId.FS_WORLD_WRITABLE,
        Verdict.DENY,
        stops="`chmod 777` and every other way to let all users write to a file.",
        remedy="Grant only what is needed, as in `chmod 755 bin/tool` or `chmod u+w notes.txt`.",
        matches=("chmod -R 777 .", "chmod a+rwx run.sh", "chmod o+w data", "install -m 0666 a.txt b.txt"),
        passes=("chmod +x scripts/run.sh", "chmod 755 bin/tool", "chmod -R go-w build"),
    ),
    Rule(
        RuleId.GIT_FORCE_PUSH,
        Verdict.DENY,
        stops="Force, mirror and deleting pushes.",
        remedy="Push to a new branch instead, or leave this push to the user.",
        matches=("git push --force", "git push origin +main", "git push origin :release", "git push --mirror"),
        passes=("git push -u origin HEAD", "git push origin fix-force-flag", "git push --dry-run --force"),
    ),
    Rule(
        RuleId.GIT_SKIP_HOOKS,
        Verdict.DENY,
        stops="`--no-verify` and its equivalents: another `core.hooksPath`, a hook manager's off switch.",
        remedy="Let the hooks run, and fix what they report.",
        matches=(
            "git commit --no-verify -m wip",
            "git commit -nm wip",
            "git -c core.hooksPath=/dev/null commit -m wip",
            "HUSKY=0 git push",
        ),
        passes=("git commit -m --no-verify", "git push -n", "git config --get core.hooksPath"),
    ),
    Rule(
        RuleId.GIT_DISCARD,
        Verdict.ASK,
        stops="Losing work or history: `reset --hard`, `clean -f`, `checkout`, `restore` or `switch` over changes, "
        "`stash drop`, `branch -D`, reflog expiry, history rewrites, `--force-with-lease`.",
        remedy="Keep the work instead: `git stash push -u` sets changes aside, and `git revert HEAD` undoes a commit.",
        matches=(
            "git reset --hard HEAD~1",
            "git clean -fdx",
            "git checkout .",
            "git stash clear",
            "git branch -D topic",
        ),
        passes=("git reset --soft HEAD~1", "git clean -n", "git checkout main", "git restore --staged src/app.py"),
    ),
    Rule(
        RuleId.DB_DESTROY,
        Verdict.DENY,
        stops="`DROP`, `TRUNCATE`, `DELETE` or `UPDATE` without `WHERE`, `FLUSHALL` and the like, given to a "
        "database client; a migration tool's reset.",
        remedy="Change only the rows that you mean, with a WHERE clause, or write a migration for the user to run.",
        matches=(
            "psql -c 'DROP TABLE users'",
            "sqlite3 app.db 'DELETE FROM users'",
            "redis-cli FLUSHALL",
            "mongosh --eval 'db.dropDatabase()'",
            "prisma migrate reset --force",
        ),
        passes=(
            "psql -c 'DELETE FROM sessions WHERE expired'",
            "psql -c \"SELECT 'DROP TABLE users'\"",
            "redis-cli GET flushall",
            "prisma migrate dev",
        ),
    ),
    Rule(
        RuleId.RELEASE_PUBLISH,
        Verdict.ASK,
        stops="Publishing or withdrawing a package, image or release.",
        remedy="Build it or do a dry run, such as `npm publish --dry-run`, and leave the release to the user.",
        matches=("npm publish", "twine upload dist/*", "docker push example.com/app:1.0.0", "gh release create v1.0.0"),
        passes=("npm publish --dry-run", "npm pack", "dotnet publish", "docker build -t app ."),
    ),
    Rule(
        RuleId.RELEASE_DEPLOY,
        Verdict.ASK,
        stops="An explicit deploy to production, and merging a pull request.",
        remedy="Deploy a preview or open the pull request, and leave the last step to the user.",
        matches=("vercel --prod", "netlify deploy --prod", "fly deploy --app shop-prod", "gh pr merge 12 --squash"),
        passes=("vercel", "netlify deploy", "fly deploy --app shop-staging", "gh pr create --fill"),
    ),
    Rule(
        RuleId.INFRA_DESTROY,
        Verdict.ASK,
        stops="Deleting infrastructure or its data through cloud, cluster, container, IaC and hosting CLIs or a "
        "service's API; restoring over a database, or resetting one that is meant for development.",
        remedy="Show what would go with a plan, a listing or a dry run, and leave the deletion to the user.",
        matches=(
            "terraform destroy",
            "kubectl delete namespace prod",
            "docker compose down -v",
            "aws s3 rm s3://bucket --recursive",
            "gh repo delete acme/app",
        ),
        passes=("terraform plan -destroy", "kubectl delete pod web-0", "docker compose down", "aws s3 ls s3://bucket"),
    ),
    Rule(
        RuleId.MCP_DESTRUCTIVE,
        Verdict.ASK,
        stops="An MCP tool whose name, split into words, says it destroys, or destructive SQL in a query argument.",
        remedy="Use a tool that only reads, or have the user confirm this call.",
        matches=("drop_table", "deleteRepository", "uninstall_helm_chart"),
        passes=("browser_drop", "select_dropdown", "list_deleted_items"),
    ),
)
