use crate::job::{Job, assert_mentions};

#[test]
fn datagen_keeps_to_its_options() {
    let job = Job::new(
        "CREATE TABLE g (n INT, s STRING, d DECIMAL(4, 1), gone INT, r ROW<x INT>, a ARRAY<INT>)
         WITH ('connector' = 'datagen', 'rows-per-second' = '1000000',
           'fields.n.kind' = 'sequence', 'fields.n.start' = '1', 'fields.n.end' = '10000',
           'fields.s.length' = '4', 'fields.s.var-len' = 'true', 'fields.gone.null-rate' = '1',
           'fields.d.min' = '-0.1', 'fields.d.max' = '0.1', 'fields.r.x.min' = '7', 'fields.r.x.max' = '7',
           'fields.a.length' = '2');
         SET 'execution.runtime-mode' = 'batch';
         CREATE TABLE p WITH ('connector' = 'print', 'print-identifier' = 'all') AS
         SELECT SUM(n), MIN(CHAR_LENGTH(s)), MAX(CHAR_LENGTH(s)), MIN(d), MAX(d), COUNT(gone), MAX(r.x),
           MAX(CARDINALITY(a)) FROM g;",
    );
    assert_eq!(job.run(), ["all> +I[50005000, 1, 4, -0.1, 0.1, 0, 7, 2]"]);
}

#[test]
fn options_that_would_do_nothing_are_refused() {
    let refusal = |options: &str| {
        Job::new(&format!("CREATE TABLE g (s STRING) WITH ({options}); SELECT * FROM g;")).fail()
    };
    assert_mentions(
        &refusal("'connector' = 'datagen', 'fields.s.max' = '3'"),
        &["`fields.s.max` does not apply"],
    );
    assert_mentions(
        &refusal("'connector' = 'datagen', 'fields.t.length' = '3'"),
        &["Did you mean `fields.s.length`?"],
    );
    assert_mentions(&refusal("'connector' = 'print'"), &["table `g`", "cannot be read"]);
    assert_mentions(
        &refusal("'connector' = 'filesystem', 'path' = 's3://b', 'format' = 'csv'"),
        &["`s3://`"],
    );
}

#[test]
fn a_select_is_shown_as_a_table() {
    let lines = Job::new("SELECT 1 AS n, CAST(NULL AS BOOLEAN) AS 空, 1.50 AS d;").run();
    let rule = "+-------------+--------+--------+";
    let expected = [
        rule,
        rule,
        rule,
        "1 row in set",
        "|           1 | <NULL> |   1.50 |",
        "|           n |     空 |      d |",
    ];
    assert_eq!(lines, expected);
}
