use std::io::Write;

use crate::job::{Job, assert_mentions};

fn printing(options: &str) -> Job {
    Job::new(&format!(
        "CREATE TABLE t (id INT, name STRING) WITH ('connector' = 'filesystem', 'path' = 'in', {options});
         CREATE TABLE p WITH ('connector' = 'print') AS SELECT * FROM t;"
    ))
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(vec![], flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn files_as_people_save_them_give_the_clean_result() {
    let utf16: Vec<u8> =
        "\u{feff}1,pen\r\n2,茶\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    let cases: [(&str, &str, &[u8]); 6] = [
        ("'format' = 'csv'", "in", "\u{feff}ID,Name\r\n\r\n1,pen\r\n2,\"茶\"".as_bytes()),
        ("'format' = 'csv'", "in", "1,pen\r2,茶\r".as_bytes()),
        (
            "'format' = 'csv'",
            "in/a.csv.gz",
            &[gzip(b"id,name\n1,pen\n"), gzip("2,茶\n".as_bytes())].concat(),
        ),
        ("'format' = 'csv', 'source.charset' = 'UTF-16'", "in", &utf16),
        ("'format' = 'csv', 'source.charset' = 'GBK'", "in", b"1,pen\n2,\xb2\xe8\n"),
        (
            "'format' = 'json'",
            "in",
            "\u{feff}{\"id\":1,\"name\":\"pen\"}\r\n \r\n{\"id\":2,\"name\":\"茶\"}".as_bytes(),
        ),
    ];
    for (options, name, content) in cases {
        let job = printing(options);
        job.write(name, content);
        assert_eq!(job.run(), ["+I[1, pen]", "+I[2, 茶]"], "{options} {name}");
    }
}

#[test]
fn a_fault_is_named_by_file_line_and_value() {
    let json = "{\"id\":1,\"name\":\"a name that makes the file span chunks\"}\n".repeat(20_000)
        + "{\"id\":\"many\"}\n";
    let csv = "1,\"two\nlines, and enough text to make the file span chunks\"\n".repeat(10_000)
        + "many,x\n";
    for (format, name, content) in
        [("json", "in/a", json.into_bytes()), ("csv", "in/a.gz", gzip(csv.as_bytes()))]
    {
        let job = printing(&format!("'format' = '{format}'"));
        job.write(name, content);
        assert_mentions(
            &job.fail(),
            &[&format!("{name}, line 20001"), "`many`", "column `id`", "ignore-parse-errors"],
        );
    }
}

#[test]
fn files_that_cannot_be_read_say_why() {
    let job = printing("'format' = 'csv'");
    assert_mentions(&job.fail(), &["cannot read `in`", "No such file"]);
    let endless = [b"1,ok\n2,\"", &vec![b'x'; 65 << 20][..]].concat();
    let cases: [(&[u8], &str); 3] = [
        (b"\xff\xfe1\0,\0", "source.charset"),
        (&gzip(b"1,a"), ".gz"),
        (&endless, "line 2: a record is longer"),
    ];
    for (content, word) in cases {
        job.write("in", content);
        assert_mentions(&job.fail(), &[word]);
    }
}

#[test]
fn a_watched_folder_gives_each_file_once_across_a_restart() {
    let job = Job::new(
        "CREATE TABLE t (id INT, file STRING METADATA FROM 'file.name') WITH (
           'connector' = 'filesystem', 'path' = 'in', 'format' = 'csv',
           'source.monitor-interval' = '20 ms', 'source.path.regex-pattern' = '.*[.]csv');
         CREATE TABLE p WITH ('connector' = 'print') AS SELECT * FROM t;",
    );
    job.write("in/a.csv", "1");
    job.write("in/notes.txt", "not a row");
    let mut running = job.start(1);
    running.wait_for_lines(1);
    job.write("in/later/b.csv", "2");
    running.wait_for_lines(2);
    assert_eq!(running.stop(), ["+I[1, a.csv]", "+I[2, b.csv]"]);

    job.write("in/0.csv", "3");
    let mut running = job.start(3);
    running.wait_for_lines(1);
    assert_eq!(running.stop(), ["+I[3, 0.csv]"]);
}
