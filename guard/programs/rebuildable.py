"""The names of folders that a build or an install fills again."""

REBUILDABLE = frozenset(
    "node_modules bower_components jspm_packages .pnpm-store .next .nuxt .output .svelte-kit .astro .angular .expo "
    ".turbo .nx .vite .parcel-cache .docusaurus storybook-static .nyc_output coverage htmlcov playwright-report "
    "test-results .venv venv site-packages __pycache__ __pypackages__ .pytest_cache .mypy_cache .ruff_cache "
    ".hypothesis .tox .nox .eggs build _build .build dist dist-newstyle out target obj _site .cache .gradle "
    ".dart_tool .stack-work .zig-cache zig-out cmake-build-debug cmake-build-release CMakeFiles DerivedData Pods "
    "vendor .terraform .terragrunt-cache .serverless .aws-sam cdk.out".split()
)
