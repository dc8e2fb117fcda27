//! Envelopes to changelog rows. A message gives all its rows or none.

use weir_core::connector::ReadRequest;
use weir_core::{Changes, ColumnBuilder, Diagnostic, Result, RowKind};

use super::envelope::Envelope;
use super::metadata::{self, MetadataReader, Place};
use super::protocol::Operation;
use super::{Cdc, Protocol};
use crate::json::{Malformed, ObjectReader, Parse, Scan, Text};
use crate::{Decoder, builders, excerpt, require_utf8};

pub struct CdcDecoder {
    format: Cdc,
    object: ObjectReader,
    columns: Vec<ColumnBuilder>,
    metadata: Vec<MetadataReader>,
    kinds: Vec<RowKind>,
    wrapper: Envelope,
    envelope: Envelope,
    source: Envelope,
}

/// A row of a message: the object at `pos`, with the members of the one at `changes` laid over it.
struct Image {
    kind: RowKind,
    pos: usize,
    changes: Option<usize>,
}

impl CdcDecoder {
    pub fn new(format: Cdc, request: &ReadRequest) -> Result<Self> {
        let reader = |key: &String| {
            let declared =
                metadata::declared(format.protocol).into_iter().find(|d| d.column.key == *key);
            let declared =
                declared.ok_or_else(|| Diagnostic::internal(format!("no metadata `{key}`")))?;
            Ok(MetadataReader::new(declared, &format.read))
        };
        Ok(Self {
            object: ObjectReader::new(
                "",
                &request.columns,
                &format.read.for_columns(&request.columns),
            ),
            columns: builders(&request.columns),
            metadata: request.metadata.iter().map(reader).collect::<Result<_>>()?,
            kinds: vec![],
            wrapper: Envelope::default(),
            envelope: Envelope::default(),
            source: Envelope::default(),
            format,
        })
    }

    /// Scans the message, and says whether it holds an envelope rather than a tombstone.
    fn open(&mut self, text: Text<'_>) -> Scan<bool> {
        let start = text.skip_space(0);
        let outermost =
            if self.format.schema_include { &mut self.wrapper } else { &mut self.envelope };
        let end = text.skip_space(outermost.scan(text, start)?);
        if end < text.bytes.len() {
            return Err(Malformed(end));
        }
        if self.format.schema_include {
            let payload = self.wrapper.get(text, "payload");
            if payload.is_none() && self.wrapper.get(text, "op").is_none() {
                return Ok(false);
            }
            self.envelope.scan(text, payload.unwrap_or(start))?;
        }
        self.source = Envelope::default();
        if self.metadata.iter().any(|reader| matches!(reader.place, Place::Source(_)))
            && let Some(source) = self.envelope.get(text, "source")
        {
            self.source.scan(text, source)?;
        }
        Ok(true)
    }

    fn operation(&self, text: Text<'_>) -> Result<Operation> {
        let mut scratch = vec![];
        let Cdc { protocol, filters, .. } = &self.format;
        for (member, regex) in filters {
            if !self.envelope.word(text, member, &mut scratch).is_some_and(|w| regex.is_match(w)) {
                return Ok(Operation::Nothing);
            }
        }
        let member = protocol.operation_member();
        let Some(word) = self.envelope.word(text, member, &mut scratch) else {
            let error =
                Diagnostic::new(format!("the change has no `{member}`: `{}`", excerpt(text.bytes)));
            let is_wrapped =
                *protocol == Protocol::Debezium && self.envelope.get(text, "payload").is_some();
            let hint = format!("Set '{}schema-include' = 'true'.", self.format.read.prefix);
            return Err(if is_wrapped { error.hint(hint) } else { error });
        };
        let unknown = || Diagnostic::new(format!("`{member}` cannot be `{}`", excerpt(word)));
        protocol.operation(word).ok_or_else(unknown)
    }

    /// Where the objects of a member start: one, or for Canal an array of them.
    fn objects(&self, text: Text<'_>, member: &str) -> Result<Vec<usize>> {
        let mut objects = vec![];
        match self.envelope.get(text, member) {
            Some(pos) if self.format.protocol == Protocol::Canal && text.at(pos) == b'[' => {
                let listed = text.elements(pos, |element| {
                    objects.push(element);
                    text.skip_value(element)
                });
                listed.map_err(|malformed| malformed.explain(text.bytes, 0))?;
            }
            Some(pos) => objects.push(pos),
            None => {
                let error = Diagnostic::new(format!("the change has no `{member}` row"));
                return Err(match member {
                    "before" => error.hint(
                        "Have the database log whole rows: in PostgreSQL, REPLICA IDENTITY FULL.",
                    ),
                    _ => error,
                });
            }
        }
        if objects.iter().any(|pos| text.at(*pos) != b'{') {
            return Err(Diagnostic::new(format!("`{member}` holds something other than a row")));
        }
        Ok(objects)
    }

    fn images(&self, text: Text<'_>) -> Result<Vec<Image>> {
        let has_whole_rows = matches!(self.format.protocol, Protocol::Debezium | Protocol::Ogg);
        let (before, after) = if has_whole_rows { ("before", "after") } else { ("data", "data") };
        let image = |kind, pos| Image { kind, pos, changes: None };
        let all = |kind, member| -> Result<Vec<Image>> {
            Ok(self.objects(text, member)?.into_iter().map(|pos| image(kind, pos)).collect())
        };
        match self.operation(text)? {
            Operation::Nothing => Ok(vec![]),
            Operation::Insert => all(RowKind::Insert, after),
            Operation::Delete => all(RowKind::Delete, before),
            Operation::Update => {
                let olds = self.objects(text, if has_whole_rows { "before" } else { "old" })?;
                let news = self.objects(text, after)?;
                if olds.len() != news.len() {
                    return Err(Diagnostic::new("`old` and `data` hold different numbers of rows"));
                }
                let pair = |(old, new)| {
                    let before = match has_whole_rows {
                        true => image(RowKind::UpdateBefore, old),
                        false => Image { changes: Some(old), ..image(RowKind::UpdateBefore, new) },
                    };
                    [before, image(RowKind::UpdateAfter, new)]
                };
                Ok(olds.into_iter().zip(news).flat_map(pair).collect())
            }
        }
    }

    fn read(&mut self, parse: &mut Parse<'_>, image: &Image) -> Scan<()> {
        let (text, row) = (parse.text, self.kinds.len());
        self.object.read(parse, image.pos, &mut self.columns, row)?;
        if let Some(changes) = image.changes {
            self.object.read_members(parse, changes, &mut self.columns, row)?;
        }
        for reader in &mut self.metadata {
            let pos = match reader.place {
                Place::Envelope(member) => self.envelope.get(text, member),
                Place::Source(member) => self.source.get(text, member),
                Place::Wrapper(member) => self.wrapper.get(text, member),
            };
            reader.read(parse, pos)?;
        }
        self.kinds.push(image.kind);
        Ok(())
    }
}

impl Decoder for CdcDecoder {
    fn push(&mut self, record: &[u8]) -> Result<()> {
        require_utf8(record)?;
        let text = Text { bytes: record, is_message: true };
        if matches!(record.trim_ascii(), b"" | b"null")
            || !self.open(text).map_err(|malformed| malformed.explain(record, 0))?
        {
            return Ok(());
        }
        let mut parse = Parse::new(text);
        // Opening checked the syntax, so reading cannot stop in the middle of a row.
        for image in self.images(text)? {
            self.read(&mut parse, &image).map_err(|malformed| malformed.explain(record, 0))?;
        }
        parse.fault.map_or(Ok(()), Err)
    }

    fn rows(&self) -> usize {
        self.kinds.len()
    }

    fn finish(&mut self) -> Result<Changes> {
        let columns = self.columns.iter_mut().map(ColumnBuilder::finish);
        let metadata = self.metadata.iter_mut().map(MetadataReader::finish);
        let changes = Changes::new(columns.chain(metadata).collect::<Result<_>>()?, &self.kinds);
        self.kinds.clear();
        Ok(changes)
    }
}
