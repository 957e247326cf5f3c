"""Where the Snakefile, profiles and configs are: inside a wheel, or at the top of a checkout."""

from pathlib import Path

PACKAGE = Path(__file__).resolve().parent.parent
ROOT = PACKAGE / "_bundle" if (PACKAGE / "_bundle").is_dir() else PACKAGE.parent

SNAKEFILE = ROOT / "Snakefile"
ENVIRONMENT_WORKFLOW = ROOT / "workflow" / "environment.smk"
PROFILES = ROOT / "profiles"
MANIFEST_SCHEMA = ROOT / "configs" / "contracts" / "manifest_schema.json"
OUTPUT_CONTRACT = ROOT / "configs" / "contracts" / "output_contract.json"
PRESETS = ROOT / "configs" / "presets"
STARTER = ROOT / "configs" / "starter.yaml"


def suites() -> dict[str, Path]:
    return {path.stem: path for path in sorted((ROOT / "configs" / "suites").glob("*.yaml"))}
