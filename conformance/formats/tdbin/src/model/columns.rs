//! The model's groups and columns of layout 2.

use wireproof_tdbin::Value;
use wireproof_tdbin::layout::{Kind, TypeId};

use super::rows::{Reader, WRONG_KIND, flat};
use super::structure::{Node, Sections, Shape};
use super::{NoValue, Read, bits, has_bits_from, invalid};

const LOOSE: &str = "tdbin-loose-columns";
const BLOCK_HEADER: usize = 21;
const BUDGET: usize = 1 << 26;

/// A value for each row. A fault in one counts only if that row turns out to be present.
type Lanes = Vec<Read<Value>>;

/// The slots of a group that are still to be claimed.
struct Columns<'s, 'a> {
    group: &'s Sections<'a>,
    next: usize,
}

impl<'s> Columns<'s, '_> {
    fn claim(&mut self) -> &'s Node<'s> {
        self.next += 1;
        self.group.slot(self.next - 1)
    }
}

impl Reader<'_, '_> {
    fn draw(&mut self, count: usize, at: usize) -> Read<()> {
        self.column_values += count;
        if self.column_values > BUDGET {
            let how = "The rows and block values pass 2^26.";
            return invalid("TDBIN-COL-SAFE", how, at);
        }
        self.model.spend(count)
    }

    /// A group of records or unions; inside another, with the number of rows that it must have.
    pub(super) fn group(
        &mut self,
        ty: TypeId,
        node: &Node<'_>,
        rows: Option<usize>,
    ) -> Read<Lanes> {
        let null = Sections::default();
        let (group, count) = match (&node.shape, rows) {
            (Shape::Null, None | Some(0)) => return Ok(Vec::new()),
            (Shape::Null, Some(rows)) => (&null, rows),
            (Shape::Struct(group), _) if group.data.is_empty() => return Err(NoValue::Open(LOOSE)),
            (Shape::Struct(group), _) => {
                self.model.open_if(group.data.len() != 8, LOOSE);
                (group, bits(group.data, 0, 64).min(1 << 32) as usize)
            }
            _ => return Err(WRONG_KIND),
        };
        if rows.is_some_and(|rows| rows != count) {
            return miscounted(node.at);
        }
        self.draw(count, node.at)?;
        let layout = self.types.structure(ty);
        let is_union = matches!(self.types[ty].kind, Kind::Union(_));
        let mut columns = Columns { group, next: 0 };
        let ordinals = if is_union {
            let tags = columns.claim();
            let is_unset = tags.is_null() && count > 0;
            self.model.open_if(is_unset, "tdbin-null-union");
            let tags = self.column(tags, count, |it| it.scalars(ty, tags), zero(ty))?;
            let ordinal = |tag| match tag {
                Value::Variant(ordinal, _) => usize::from(ordinal),
                _ => 0,
            };
            tags.into_iter().map(|tag| tag.map(ordinal)).collect()
        } else {
            Ok(vec![0; count])
        }?;
        let mut variants = Vec::new();
        for (ordinal, variant) in layout.variants.iter().enumerate() {
            let own = ordinals.iter().filter(|&&tag| tag == ordinal).count();
            let mut fields = Vec::new();
            for field in &variant.fields {
                fields.push(
                    self.columns(field.ty, &mut columns, own, is_union)?
                        .into_iter(),
                );
            }
            variants.push(fields);
        }
        let is_resized = group.slots.len() != columns.next;
        self.model.rule_if(is_resized, "TDBIN-COL-EVOLVE");
        let has_more = is_union && group.has_slots_from(columns.next);
        self.model.open_if(has_more, "tdbin-extra-union-slot");
        let row = |ordinal: usize| {
            let fields = variants[ordinal].iter_mut().filter_map(Iterator::next);
            let fields = fields.collect::<Read<_>>()?;
            Ok(if is_union {
                Value::Variant(ordinal as u16, fields)
            } else {
                Value::Record(fields)
            })
        };
        Ok(ordinals.into_iter().map(row).collect())
    }

    /// A column with an entry for each row. A null one reads as defaults.
    fn column<T: Clone>(
        &mut self,
        node: &Node<'_>,
        rows: usize,
        read: impl FnOnce(&mut Self) -> Read<Vec<T>>,
        default: impl FnOnce(&mut Self) -> T,
    ) -> Read<Vec<T>> {
        if node.is_null() {
            self.model.rule_if(rows > 0, "TDBIN-COL-EVOLVE");
            self.model.spend(rows)?;
            return Ok(vec![default(self); rows]);
        }
        let entries = read(self)?;
        match entries.len() {
            // A list of no entries might pass for a null column.
            0 if rows > 0 => return Err(NoValue::Open(LOOSE)),
            0 => self.model.open_if(true, LOOSE),
            count if count != rows => return miscounted(node.at),
            _ => {}
        }
        Ok(entries)
    }

    fn counts(&mut self, node: &Node<'_>, kind: usize, rows: usize) -> Read<Vec<usize>> {
        let counts = self.column(node, rows, |it| it.numbers(node, kind), |_| 0)?;
        Ok(counts.into_iter().map(|count| count as usize).collect())
    }

    /// The columns of one type. Tags or validity bits give the rows of a `dense` group.
    fn columns(
        &mut self,
        ty: TypeId,
        columns: &mut Columns<'_, '_>,
        rows: usize,
        dense: bool,
    ) -> Read<Lanes> {
        if matches!(self.types[ty].kind, Kind::Unit) {
            self.model.spend(rows)?;
            return Ok(vec![Ok(Value::Unit); rows]);
        }
        let node = columns.claim();
        match self.types[ty].kind {
            Kind::Record(_) | Kind::Union(_) => {
                let is_missing = dense && rows > 0 && node.is_null();
                self.model.open_if(is_missing, "tdbin-null-dense-group");
                self.below(|it| it.group(ty, node, Some(rows)))
            }
            Kind::String | Kind::Bytes => {
                let lengths = self.counts(node, 4, rows)?;
                self.joined(ty, &lengths, columns.claim())
            }
            Kind::List(item, _) => {
                let lengths = self.counts(node, 4, rows)?;
                let total = lengths.iter().sum();
                let joined = self.below(|it| it.columns(item, columns, total, true))?;
                let mut joined = joined.into_iter();
                let list = |length| joined.by_ref().take(length).collect::<Lanes>();
                let value = |lanes: Lanes| lanes.into_iter().collect::<Read<_>>().map(Value::List);
                Ok(lengths.into_iter().map(list).map(value).collect())
            }
            Kind::Option(inner) => self.options(inner, node, columns, rows),
            Kind::Int => {
                let read = |it: &mut Self| Ok(it.block(node)?.into_iter().map(Ok).collect());
                self.below(|it| it.column(node, rows, read, zero(ty)))
            }
            _ => self.below(|it| it.column(node, rows, |it| it.scalars(ty, node), zero(ty))),
        }
    }

    fn options(
        &mut self,
        inner: TypeId,
        validity: &Node<'_>,
        columns: &mut Columns<'_, '_>,
        rows: usize,
    ) -> Read<Lanes> {
        let validity = self.counts(validity, 1, rows)?;
        let is_dense = self.types[inner].is_compound();
        let lanes = if is_dense {
            validity.iter().sum()
        } else {
            rows
        };
        let mut lanes = self.columns(inner, columns, lanes, true)?.into_iter();
        let mut options = Vec::new();
        for is_present in validity.into_iter().map(|bit| bit == 1) {
            let lane = (is_present || !is_dense).then(|| lanes.next()).flatten();
            options.push(match lane {
                Some(lane) if is_present => lane.map(|it| Value::Option(Some(Box::new(it)))),
                absent => {
                    let is_set = absent.is_some_and(|lane| !lane.is_ok_and(|it| is_zero(&it)));
                    self.model.open_if(is_set, "tdbin-absent-with-value");
                    Ok(Value::Option(None))
                }
            });
        }
        Ok(options)
    }

    /// A required list of strings or bytes, whose two slots are its parent's own.
    pub(super) fn var_field(
        &mut self,
        ty: TypeId,
        parent: &Sections<'_>,
        first: usize,
    ) -> Read<Value> {
        let Kind::List(item, _) = self.types[ty].kind else {
            unreachable!("only a list is a var column");
        };
        let lengths = parent.slot(first);
        let lengths = self.counts(lengths, 4, flat(lengths, 4)?.0)?;
        let rows = self.joined(item, &lengths, parent.slot(first + 1))?;
        rows.into_iter().collect::<Read<_>>().map(Value::List)
    }

    fn joined(&mut self, ty: TypeId, lengths: &[usize], node: &Node<'_>) -> Read<Lanes> {
        let mut bytes = flat(node, 2)?.1;
        if lengths.iter().sum::<usize>() != bytes.len() {
            let how = "A var column's lengths do not add up to its bytes.";
            return invalid("TDBIN-COL-VAR", how, node.at);
        }
        self.model
            .open_if(bytes.is_empty() && !node.is_null(), LOOSE);
        self.below(|reader| {
            let rows = lengths.iter().filter_map(|&it| bytes.split_off(..it));
            let text = |row| reader.text(ty, row, "TDBIN-COL-VAR", node.at);
            Ok(rows.map(text).collect())
        })
    }

    pub(super) fn block(&mut self, node: &Node<'_>) -> Read<Vec<Value>> {
        let block = flat(node, 2)?.1;
        let malformed = |how| invalid("TDBIN-COL-INTBLOCK", how, node.at);
        let [count, first, floor, width] = [(0, 32), (32, 64), (96, 64), (160, 8)]
            .map(|(offset, width)| bits(block, offset, width) as u64);
        let (count, width) = (count as usize, width as usize);
        let end = 8 * BLOCK_HEADER + count.saturating_sub(1) * width;
        match block.len() {
            0 => return Err(NoValue::Open(LOOSE)),
            _ if count == 0 => return malformed("A block has a count of 0."),
            _ if width > 64 => return malformed("A block is more than 64 bits wide."),
            length if length != end.div_ceil(8) => {
                return malformed("A block is not as long as its count and width imply.");
            }
            _ => self.draw(count, node.at)?,
        }
        let entry = |index| bits(block, 8 * BLOCK_HEADER + index * width, width) as u64;
        let entries = Vec::from_iter((0..count - 1).map(entry));
        let needed = entries.iter().map(|it| 64 - it.leading_zeros()).max();
        let is_tight =
            needed.unwrap_or(0) as usize == width && (count == 1 || entries.contains(&0));
        self.model.open_if(!is_tight, LOOSE);
        self.model
            .open_if(has_bits_from(block, end), "tdbin-list-padding");
        let mut values = vec![first as i64];
        for entry in entries {
            let zigzag = entry.checked_add(floor).ok_or(NoValue::Open(LOOSE))?;
            let delta = (zigzag >> 1) as i64 ^ -((zigzag & 1) as i64);
            values.push(values[values.len() - 1].wrapping_add(delta));
        }
        Ok(values.into_iter().map(Value::Int).collect())
    }
}

fn zero(ty: TypeId) -> impl FnOnce(&mut Reader<'_, '_>) -> Read<Value> {
    move |reader| reader.scalar(ty, 0, 0)
}

fn is_zero(value: &Value) -> bool {
    match value {
        Value::Bool(flag) => !flag,
        Value::Int(number) | Value::DateTime(number) => *number == 0,
        Value::Float(ratio) => ratio.to_bits() == 0,
        Value::Uuid(bytes) => *bytes == [0; 16],
        Value::Decimal(it) => (it.mantissa(), it.scale(), it.is_negative()) == (0, 0, false),
        Value::String(text) => text.is_empty(),
        Value::Bytes(bytes) => bytes.is_empty(),
        Value::List(items) => items.is_empty(),
        Value::Variant(ordinal, _) => *ordinal == 0,
        Value::Unit | Value::Option(_) | Value::Record(_) => true,
    }
}

fn miscounted<T>(at: usize) -> Read<T> {
    let how = "A column does not have one entry for each of its rows.";
    invalid("TDBIN-COL-SAFE", how, at)
}
