"""Every command that reads files, at the usual size and at ten times that."""

from pathlib import Path

from bench import fleet
from bench.jobs import Table, growth_row, rngen, write
from bench.measure import Job, run

_SCENARIO = "duration: 1h\nload: {cpu: 2}\n"
_REQUESTS = "duration: 1h\nload: {requests: {cpuPerRequest: 5ms, ramp: {0s: 10, 1h: 400}}}\n"
_SHARED_SECRET = "objects:\n  ExternalSecret/shared: {apiVersion: external-secrets.io/v1, spec: {}}\n"
_PDB_FOR_THE_OTHERS = """---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {{name: not-{name}, namespace: fleet}}
spec:
  maxUnavailable: 1
  selector: {{matchExpressions: [{{key: app.kubernetes.io/name, operator: NotIn, values: [{name}]}}]}}
"""


def commands(runs: int) -> Table:
    sizes = (5, 200, 2000)
    yield ["Command", *(f"{size:,} services" for size in sizes), "Time, 2,000 to 200", "Memory, 2,000 to 200"]
    by_size = [jobs_for(size) for size in sizes]
    for label in by_size[0]:
        yield growth_row(label, [of_size[label] for of_size in by_size], runs)


def jobs_for(count: int) -> dict[str, Job]:
    """Write the inputs for a fleet of this size, and return each command by its label."""
    at = f"size-{count}"
    services = fleet.services(count, seed=3)
    text = fleet.profile(services)
    profile = write(f"{at}/fleet.yaml", text)
    run(rngen("render", profile, "-o", f"{at}/out"))
    rendered = "".join(path.read_text(encoding="utf-8") for path in sorted(Path(at, "out/fleet").glob("*.yaml")))
    names = [fleet.name_of(number) for number in range(count)]
    return _on_profiles(at, services, profile) | _edits(at, text, names) | _on_manifests(at, rendered, names)


def _on_profiles(at: str, services: list[str], profile: str) -> dict[str, Job]:
    text = fleet.profile(services)
    changed = write(f"{at}/changed.yaml", text.replace("value-", "other-"))
    faulty = write(f"{at}/faulty.yaml", text.replace("Mi}", "m}"))
    house_style = fleet.house_style(len(services))
    with_variables = write(f"{at}/house.yaml", house_style)
    misspelt = write(f"{at}/misspelt.yaml", house_style.replace("like: service", "like: servce"))
    for number, service in enumerate(services):
        write(f"{at}/split/services/{number}.yaml", f"workloads:\n{service}")
    split = f"{fleet.HEADER}extends: services/*.yaml\n"
    environments = [write(f"{at}/split/{name}.yaml", split) for name in ("dev", "pre", "pro")]
    scenario = write(f"{at}/scenario.yaml", _SCENARIO)
    requests = write(f"{at}/requests.yaml", _REQUESTS)
    first = fleet.name_of(0)
    with_quota = write(f"{at}/quota.yaml", f"quota: {{pods: 1000000}}\n{text}")
    linked = write(f"{at}/linked.yaml", text + _SHARED_SECRET)
    one_warning = write(f"{at}/warning.yaml", text.replace(f"  {first}:\n", f"  {first}:\n    preStopSeconds: 0\n"))
    return {
        "`render`": rngen("render", profile),
        "`render`, a file per service": rngen("render", environments[0]),
        "`render`, three such environments": rngen("render", *environments),
        "`render`, with variables, `objects` and `like`": rngen("render", with_variables),
        "`render`, under a quota": rngen("render", with_quota),
        "`render`, linked by a shared object": rngen("render", linked),
        "`render`, with one warning": rngen("render", one_warning),
        "`render`, every `like` misspelt": rngen("render", misspelt, exit_code=1),
        "`render -o`, all new": rngen("render", profile, "-o", f"{at}/new", before=("rm", "-rf", f"{at}/new")),
        "`render -o --check`": rngen("render", profile, "-o", f"{at}/out", "--check"),
        "`check` a profile": rngen("check", profile),
        "`check` a profile, faults in all": rngen("check", faulty, exit_code=1),
        "`show`": rngen("show", profile),
        "`capacity`": rngen("capacity", profile),
        "`simulate` one workload": rngen("simulate", profile, "--workload", first, "--scenario", scenario),
        "`loadtest` one workload": rngen("loadtest", profile, "--workload", first, "--scenario", requests),
        "`new`, in a repository of this size": _new_service(at, services),
        "`diff`, all changed": rngen("diff", profile, changed, exit_code=1),
    }


def _new_service(at: str, services: list[str]) -> Job:
    repository = f"{at}/repository"
    run(rngen("init", repository, "--no-input"))
    for number, service in enumerate(services):
        write(f"{repository}/profiles/services/{fleet.name_of(number)}.yaml", f"workloads:\n{service}")
    added = (f"{repository}/profiles/{folder}/orders.yaml" for folder in ("services", "scenarios"))
    arguments = ("node-api", "orders", "--image", "example.com/orders:1", "--no-input", "--repository", repository)
    return rngen("new", *arguments, before=("rm", "-f", *added))


def _edits(at: str, text: str, names: list[str]) -> dict[str, Job]:
    original = write(f"{at}/original.yaml", text)
    faulty = write(f"{at}/to-fix.yaml", text.replace("Mi}", "m}"))
    newer = write(f"{at}/newer.yaml", text.replace("\n    resources:\n", "-1\n    resources:\n"))
    edited = write(f"{at}/edit/fleet.yaml", text)
    restore = ("cp", original, edited)
    return {
        "`set-image`, one": rngen("set-image", edited, f"{names[0]}=:10.0", before=restore),
        "`set-image`, all by name": rngen("set-image", edited, *(f"{name}=:10.0" for name in names), before=restore),
        "`set-image --from`": rngen("set-image", edited, "--from", newer, before=restore),
        "`check --fix`, faults in all": rngen("check", edited, "--fix", before=("cp", faulty, edited)),
    }


def _on_manifests(at: str, rendered: str, names: list[str]) -> dict[str, Job]:
    manifests = write(f"{at}/manifests.yaml", rendered)
    faulty = write(f"{at}/faulty-manifests.yaml", rendered.replace("Mi\n", "m\n"))
    not_in = write(f"{at}/not-in.yaml", rendered + "".join(_PDB_FOR_THE_OTHERS.format(name=name) for name in names))
    baseline = ("--baseline", f"{at}/baseline.yaml")
    run(rngen("check", faulty, *baseline, "--update-baseline"))
    old_text, new_text = (write(f"{at}/{word}-text.yaml", _config_map(2 * len(names), word)) for word in ("old", "new"))
    return {
        "`check` manifests": rngen("check", manifests),
        "`check` manifests, faults in all": rngen("check", faulty, exit_code=1),
        "`check --baseline`, faults in all": rngen("check", faulty, *baseline),
        "`check` manifests, a `NotIn` selector each": rngen("check", not_in, exit_code=1),
        "`doctor` on a dump": rngen("doctor", manifests),
        "`import`": rngen("import", manifests, "-o", "-"),
        "`diff` of a text, two lines a service": rngen("diff", old_text, new_text, exit_code=1),
    }


def _config_map(lines: int, word: str) -> str:
    """Return a ConfigMap with a text in which every second line holds the word."""
    text = "".join(f"    line {number} {word if number % 2 else 'same'}\n" for number in range(lines))
    return f"apiVersion: v1\nkind: ConfigMap\nmetadata: {{name: text}}\ndata:\n  text: |\n{text}"
