//! Rows of text in a frame, as Flink's client prints them.

use unicode_width::UnicodeWidthStr;

pub fn grid(header: &[&str], rows: &[Vec<String>]) -> String {
    if rows.is_empty() {
        return "Empty set\n".into();
    }
    let header: Vec<_> = header.iter().map(|name| (*name).to_owned()).collect();
    let width = |column: usize| rows.iter().chain([&header]).map(|row| row[column].width()).max();
    let widths: Vec<_> = (0..header.len()).filter_map(width).collect();
    let rule: String = widths.iter().map(|width| format!("+{}", "-".repeat(width + 2))).collect();
    let line = |row: &Vec<String>| {
        let cell = |(text, width): (&String, &usize)| {
            format!("| {}{text} ", " ".repeat(width - text.width()))
        };
        row.iter().zip(&widths).map(cell).collect::<String>() + "|\n"
    };
    let (head, body) = (line(&header), rows.iter().map(line).collect::<String>());
    let plural = if rows.len() == 1 { "" } else { "s" };
    format!("{rule}+\n{head}{rule}+\n{body}{rule}+\n{} row{plural} in set\n", rows.len())
}
