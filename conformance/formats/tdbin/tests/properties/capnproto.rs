//! Cap'n Proto has the same struct and list pointers and the same packing, so the `capnp` crate
//! is an independent check on both.

use arbitrary::Unstructured;
use capnp::message::{Builder, HeapAllocator, Reader, ReaderOptions, SegmentArray};
use capnp::private::layout::{ElementSize, ListReader, PointerReader, PointerType, StructReader};
use capnp::traits::{FromPointerReader, IntoInternalListReader};
use capnp::{Word, any_pointer, raw, serialize, serialize_packed};
use wireproof_suite_tdbin::generators::{ROOT, schema, value};
use wireproof_tdbin::pack::{pack, unpack};
use wireproof_tdbin::pointer::{Element, Pointer};
use wireproof_tdbin::{Codec, Layout, Value, survey};

use crate::for_all;

/// Hands `check` a generated message at each layout, and `capnp`'s reader of it.
fn for_all_messages(check: impl Fn(&Codec, &Value, &[u8], Reader<SegmentArray<'_>>)) {
    for_all(150, |entropy| {
        for layout in [Layout::Rows, Layout::Columns] {
            let u = &mut Unstructured::new(entropy);
            let codec = Codec::new(&schema(u).source, ROOT, layout).unwrap();
            let value = value(u, codec.types()).unwrap();
            let body = codec.encode(&value).unwrap();
            let mut aligned = Word::allocate_zeroed_vec(body.len() / 8);
            Word::words_to_bytes_mut(&mut aligned).copy_from_slice(&body);
            let segments = [Word::words_to_bytes(&aligned)];
            check(
                &codec,
                &value,
                &body,
                Reader::new(SegmentArray::new(&segments), ReaderOptions::new()),
            );
        }
    });
}

struct AnyPointer<'a>(PointerReader<'a>);

impl<'a> FromPointerReader<'a> for AnyPointer<'a> {
    fn get_from_pointer(reader: &PointerReader<'a>, _: Option<&'a [Word]>) -> capnp::Result<Self> {
        Ok(Self(*reader))
    }
}

struct AnyList<'a>(ListReader<'a>);

impl<'a> IntoInternalListReader<'a> for AnyList<'a> {
    fn into_internal_list_reader(self) -> ListReader<'a> {
        self.0
    }
}

/// An object: for a list its element kind and length, and the bytes of its elements or its data.
type Content = (Option<(u8, u32)>, Vec<u8>);

/// Lists the objects that `capnp` finds, depth first.
fn walk(pointer: PointerReader<'_>, found: &mut Vec<Content>) {
    let slots = |of: StructReader<'_>, found: &mut Vec<Content>| {
        (0..of.get_pointer_section_size())
            .for_each(|slot| walk(of.get_pointer_field(slot.into()), found));
    };
    match pointer.get_pointer_type().unwrap() {
        PointerType::Null => {}
        PointerType::Struct => {
            let structure = pointer.get_struct(None).unwrap();
            found.push((None, structure.get_data_section_as_blob().to_vec()));
            slots(structure, found);
        }
        _ => {
            let list = pointer
                .get_list(ElementSize::Void, None)
                .or_else(|_| pointer.get_list(ElementSize::Bit, None))
                .unwrap();
            let element = raw::get_list_element_size(AnyList(list));
            found.push((
                Some((element as u8, list.len())),
                raw::get_list_bytes(AnyList(list)).to_vec(),
            ));
            for index in 0..list.len() {
                match element {
                    ElementSize::Pointer => walk(list.get_pointer_element(index), found),
                    ElementSize::InlineComposite => slots(list.get_struct_element(index), found),
                    _ => {}
                }
            }
        }
    }
}

#[test]
fn it_walks_our_messages_to_the_same_contents() {
    for_all_messages(|codec, _, body, reader| {
        let pointer = |at: usize| Pointer::from_word(u64::from_le_bytes(body.as_chunks().0[at]));
        let mut ours = Vec::new();
        let list = |object: wireproof_tdbin::Object| {
            let bytes = &body[object.start * 8..][..object.words * 8];
            ours.push(match pointer(object.pointer) {
                Pointer::Struct { size, .. } => {
                    (None, bytes[..usize::from(size.data) * 8].to_vec())
                }
                Pointer::List {
                    element: Element::Composite,
                    ..
                } => (
                    Some((7, pointer(object.start).to_word() as u32 >> 2)),
                    bytes[8..].to_vec(),
                ),
                Pointer::List { element, count, .. } => (
                    Some((element as u8, count)),
                    bytes[..(count * element.bits()).div_ceil(8) as usize].to_vec(),
                ),
                other => panic!("{other:?} leads nowhere"),
            });
        };
        survey(Some(codec.types()), body, list).unwrap();
        let mut theirs = Vec::new();
        walk(reader.get_root::<AnyPointer<'_>>().unwrap().0, &mut theirs);
        assert_eq!(theirs, ours);
    });
}

/// Its copy is laid out depth first too. Its canonical form also cuts every struct short.
#[test]
fn it_writes_our_bytes_again_and_we_read_its_canonical_form() {
    for_all_messages(|codec, value, body, reader| {
        let mut copy = Builder::new(HeapAllocator::new().first_segment_words(body.len() as u32));
        copy.set_root::<any_pointer::Owned>(reader.get_root::<any_pointer::Reader<'_>>().unwrap())
            .unwrap();
        assert_eq!(copy.get_segments_for_output()[0], body);
        let canonical = reader.canonicalize().unwrap();
        assert_eq!(
            codec.decode(Word::words_to_bytes(&canonical)).as_ref(),
            Ok(value)
        );
    });
}

#[test]
fn it_agrees_with_our_packing_both_ways() {
    for_all(200, |entropy| {
        // Stretches of zero, dense and sparse words, some longer than a run can be.
        let mut data = Vec::new();
        for &[kind, length, mask] in entropy.as_chunks().0.iter().take(12) {
            let mask = [0, 0xff, 0xfe, mask, mask][usize::from(kind % 5)];
            let word: [u8; 8] = std::array::from_fn(|at| (mask >> at & 1) * (length | 1));
            data.extend(word.repeat(if kind < 40 { 250 } else { 0 } + usize::from(length % 12)));
        }
        let mut message =
            Builder::new(HeapAllocator::new().first_segment_words(data.len() as u32 + 1));
        message.set_root::<capnp::data::Owned>(&data[..]).unwrap();
        let words = serialize::write_message_to_words(&message);

        let mut theirs = Vec::new();
        serialize_packed::write_message(&mut theirs, &message).unwrap();
        assert_eq!(unpack(&theirs, words.len()).unwrap(), words);

        // It packs the table of segments, which is one word here, apart from the segment.
        let ours = [pack(&words[..8]).unwrap(), pack(&words[8..]).unwrap()].concat();
        let read = serialize_packed::read_message(&ours[..], ReaderOptions::new()).unwrap();
        assert_eq!(read.get_root::<capnp::data::Reader<'_>>().unwrap(), data);
        assert_eq!(ours, theirs);
    });
}
