//! Lists, in every form.

use std::fmt;

use super::column::{Column, ColumnPosition};
use super::{Message, View};
use crate::body::{ListAt, Slots};
use crate::layout::{Kind, ListForm, TypeId};

/// A list inside a verified body.
#[derive(Clone, Copy)]
pub struct ListView<'a> {
    message: Message<'a>,
    item: TypeId,
    len: usize,
    storage: Storage,
}

#[derive(Clone, Copy)]
enum Storage {
    Flat(ListAt, ListForm),
    /// The rows of a column, from `start` on.
    Column {
        slots: Slots,
        start: usize,
    },
}

impl<'a> ListView<'a> {
    /// The list behind the first of `slots`.
    pub(super) fn behind(message: Message<'a>, item: TypeId, form: ListForm, slots: Slots) -> Self {
        let body = message.body;
        match form {
            ListForm::Delta => message
                .column(item, slots)
                .rows(0, message.block(slots).count),
            ListForm::Group | ListForm::Var => {
                let group = body.structure(slots);
                let slots = if form == ListForm::Var {
                    group.slots()
                } else {
                    slots
                };
                message
                    .column(item, slots)
                    .rows(0, body.field(group, 0, 64) as usize)
            }
            _ => {
                let list = body.list(slots);
                Self {
                    message,
                    item,
                    len: list.len,
                    storage: Storage::Flat(list, form),
                }
            }
        }
    }

    /// The list of type `ty` whose lengths and bytes lie behind the first two of `slots`.
    pub(super) fn var_field(message: Message<'a>, ty: TypeId, slots: Slots) -> Self {
        let Kind::List(item, _) = message.types[ty].kind else {
            unreachable!("only lists are columns")
        };
        message
            .column(item, slots)
            .rows(0, message.body.list(slots).len)
    }

    /// The number of elements.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are no elements.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The elements in order, each in constant time.
    pub fn iter(&self) -> Items<'a> {
        self.iter_from(0, self.position_of(0))
    }

    pub(crate) fn item(&self) -> TypeId {
        self.item
    }

    /// The column that holds the elements, and the row of the first.
    pub(crate) fn as_column(&self) -> Option<(Column<'a>, usize)> {
        match self.storage {
            Storage::Column { slots, start } => {
                Some((self.message.column(self.item, slots), start))
            }
            Storage::Flat(..) => None,
        }
    }

    /// An element of a list that is not a column.
    pub(crate) fn flat_item(&self, index: usize) -> View<'a> {
        let Self { message, item, .. } = *self;
        let Storage::Flat(list, form) = self.storage else {
            unreachable!("a column is read row after row")
        };
        match form {
            ListForm::Pointers => message.pointee(item, Slots::one(list.start + index)),
            ListForm::Structs => message.structure(item, list.structure(index)),
            ListForm::Cells(_, place) => message.field(item, place, list.structure(index)),
            _ => message.scalar(item, message.body.scalar(list, index)),
        }
    }

    /// The elements from `index` on, which in a column is at `position`.
    pub(super) fn iter_from(&self, index: usize, position: ColumnPosition) -> Items<'a> {
        Items {
            list: *self,
            index,
            position,
        }
    }
}

impl<'a> Column<'a> {
    pub(super) fn rows(self, start: usize, len: usize) -> ListView<'a> {
        let Self { message, ty, slots } = self;
        ListView {
            message,
            item: ty,
            len,
            storage: Storage::Column { slots, start },
        }
    }
}

impl fmt::Debug for ListView<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "[{}; {}]", self.message.types[self.item].name, self.len)
    }
}

/// The elements of a [`ListView`].
#[derive(Clone, Debug)]
pub struct Items<'a> {
    list: ListView<'a>,
    index: usize,
    position: ColumnPosition,
}

impl<'a> Iterator for Items<'a> {
    type Item = View<'a>;

    fn next(&mut self) -> Option<View<'a>> {
        if self.index == self.list.len {
            return None;
        }
        self.index += 1;
        Some(match self.list.as_column() {
            Some((column, _)) => column.step(&mut self.position),
            None => self.list.flat_item(self.index - 1),
        })
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        let left = self.list.len - self.index;
        (left, Some(left))
    }
}

impl ExactSizeIterator for Items<'_> {}
