checkpoint data:
    """Wait for data files that other rules make: the study is read only after this."""
    input:
        [local(path) for path in session.study.data_files],
    output:
        touch(in_store("data.ready")),
    localrule: True


rule result:
    """Link <export_root>/latest/<manifest_id> to the finished run folder."""
    input:
        planned.finished_run(checkpoints),
    output:
        report(
            directory(local(LATEST)),
            patterns=[
                "{kind,html}/{name}.html",
                "{kind,tables}/{name,leaderboard|per_stratum_metrics|failures|diagnosis|contrasts}.csv",
                "{kind,latex}/{name}.csv",
                "{kind,figures}/{name}.png",
            ],
            caption="../report/caption.rst",
            category=session.study.link.name,
            subcategory="{kind}",
        ),
    localrule: True
    run:
        session.link()
