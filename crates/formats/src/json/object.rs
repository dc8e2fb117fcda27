//! Reads an object's members into columns, predicting each key from the one before it.
//!
//! What lies between two values, such as `, "user_id": `, is called a lead. A lead that is predicted
//! costs one comparison; any other is scanned and looked up, and is the prediction next time.

use hashbrown::HashMap;
use weir_core::{ColumnBuilder, Diagnostic, Field};
use wide::u8x16;

use super::{Malformed, Parse, ReadSettings, Scan, Text, ValueReader};

/// Bounds memory when the keys are data, and never repeat.
const MAX_LEADS: usize = 1024;
const MAX_LEAD_BYTES: usize = 256;

/// Two entries of `leads` that never match: the one ahead of an object's first lead, and the one
/// that stands for any lead that is not remembered.
const START: usize = 0;
const UNKNOWN: usize = 1;

pub struct ObjectReader {
    fields: Vec<ValueReader>,
    field_by_name: HashMap<Box<[u8]>, usize>,
    leads: Vec<Lead>,
    lead_by_text: HashMap<Box<[u8]>, usize>,
    requires_fields: bool,
}

struct Lead {
    /// The first 32 bytes of `text`, and a bit for each that counts.
    head: [u8x16; 2],
    head_mask: u32,
    text: Box<[u8]>,
    next: usize,
    then: Then,
}

#[derive(Clone, Copy)]
enum Then {
    Read(usize),
    Skip,
    End,
}

impl Lead {
    fn new(text: &[u8], then: Then) -> Self {
        let byte = |at: usize| text.get(at).copied().unwrap_or(0);
        let head =
            [0, 16].map(|start| u8x16::from_array(std::array::from_fn(|at| byte(start + at))));
        let head_mask = !u32::MAX.unbounded_shl(text.len() as u32);
        Self { head, head_mask, text: text.into(), next: UNKNOWN, then }
    }

    /// 0xFF is in no UTF-8 text.
    fn unmatchable() -> Self {
        Self::new(&[0xff], Then::Skip)
    }

    #[inline(always)]
    fn is_at(&self, text: Text<'_>, pos: usize) -> bool {
        match text.window::<32>(pos) {
            Some(window) if self.text.len() <= 32 => {
                let (halves, _) = window.as_chunks();
                let same = |half: usize| {
                    u8x16::from_array(halves[half]).simd_eq(self.head[half]).to_bitmask()
                };
                !(same(0) | same(1) << 16) & self.head_mask == 0
            }
            _ => text.bytes.get(pos..).is_some_and(|rest| rest.starts_with(&self.text)),
        }
    }
}

impl ObjectReader {
    /// `path` names the object in messages, and is empty or ends in a dot.
    pub fn new(path: &str, fields: &[Field], settings: &ReadSettings) -> Self {
        let reader =
            |field: &Field| ValueReader::new(format!("{path}{}", field.name), &field.ty, settings);
        Self {
            fields: fields.iter().map(reader).collect(),
            field_by_name: fields
                .iter()
                .map(|field| field.name.as_bytes().into())
                .zip(0..)
                .collect(),
            leads: vec![Lead::unmatchable(), Lead::unmatchable()],
            lead_by_text: HashMap::new(),
            requires_fields: settings.requires_fields,
        }
    }

    /// Reads the object whose brace is at `pos` as row number `row` of `columns`.
    #[inline]
    pub fn read(
        &mut self,
        parse: &mut Parse<'_>,
        pos: usize,
        columns: &mut [ColumnBuilder],
        row: usize,
    ) -> Scan {
        let end = self.read_members(parse, pos, columns, row)?;
        for (index, column) in columns.iter_mut().enumerate() {
            if column.len() == row {
                column.push_null();
                if self.requires_fields {
                    self.report_missing(parse, index);
                }
            }
        }
        Ok(end)
    }

    /// As [`Self::read`], but leaves absent fields alone. A value that the row has is replaced.
    pub fn read_members(
        &mut self,
        parse: &mut Parse<'_>,
        mut pos: usize,
        columns: &mut [ColumnBuilder],
        row: usize,
    ) -> Scan {
        let text = parse.text;
        let mut previous = START;
        let mut predicted = self.leads[START].next;
        loop {
            let mut lead = &self.leads[predicted];
            if lead.is_at(text, pos) {
                pos += lead.text.len();
                previous = predicted;
            } else {
                (previous, pos) = self.find_lead(parse, pos, previous)?;
                lead = &self.leads[previous];
            }
            predicted = lead.next;
            pos = match lead.then {
                Then::Skip => text.skip_value(pos)?,
                Then::Read(field) => {
                    let column = &mut columns[field];
                    if column.len() > row {
                        column.truncate(row);
                    }
                    self.fields[field].read(parse, pos, column)?
                }
                Then::End => return Ok(pos),
            };
        }
    }

    /// Passes the lead at `pos`, and gives its index.
    #[inline(never)]
    fn find_lead(
        &mut self,
        parse: &mut Parse<'_>,
        pos: usize,
        previous: usize,
    ) -> Scan<(usize, usize)> {
        let text = parse.text;
        let mark = text.skip_space(pos + usize::from(previous == START));
        let (key, end) = match text.at(mark) {
            b'}' => (None, mark + 1),
            _ if previous == START => (Some(mark), text.skip_key(mark)?),
            b',' => {
                let key = text.skip_space(mark + 1);
                (Some(key), text.skip_key(key)?)
            }
            _ => return Err(Malformed(mark)),
        };
        let spelling = &text.bytes[pos..end];
        let index = match self.lead_by_text.get(spelling) {
            Some(index) => *index,
            None => {
                let then = match key {
                    None => Then::End,
                    Some(key) => {
                        let (name, _) = text.string(key, &mut parse.scratch)?;
                        self.field_by_name.get(name).map_or(Then::Skip, |field| Then::Read(*field))
                    }
                };
                self.remember(spelling, then)
            }
        };
        self.leads[previous].next = index;
        Ok((index, end))
    }

    fn remember(&mut self, spelling: &[u8], then: Then) -> usize {
        if self.leads.len() == MAX_LEADS || spelling.len() > MAX_LEAD_BYTES {
            self.leads[UNKNOWN].then = then;
            return UNKNOWN;
        }
        self.lead_by_text.insert(spelling.into(), self.leads.len());
        self.leads.push(Lead::new(spelling, then));
        self.leads.len() - 1
    }

    #[cold]
    fn report_missing(&self, parse: &mut Parse<'_>, field: usize) {
        parse.report(|| {
            Diagnostic::new(format!("field `{}` is missing", self.fields[field].name()))
                .hint("To read it as NULL, set 'json.fail-on-missing-field' = 'false'.")
        });
    }
}
