//! Reads what `shim/frames.cpp` records. Fields are read in the order in which they are written here.

use super::{CallFrame, Frame, MachineBlock, StackObject};

pub(super) fn read(bytes: &[u8]) -> Option<Vec<Frame>> {
    Reader(bytes).list(Reader::frame)
}

struct Reader<'a>(&'a [u8]);

impl Reader<'_> {
    fn number(&mut self) -> Option<i64> {
        let (bytes, rest) = self.0.split_first_chunk()?;
        self.0 = rest;
        Some(i64::from_ne_bytes(*bytes))
    }

    fn index(&mut self) -> Option<usize> {
        self.number()?.try_into().ok()
    }

    fn flag(&mut self) -> Option<bool> {
        Some(self.number()? != 0)
    }

    fn text(&mut self) -> Option<String> {
        let length = self.index()?;
        let (bytes, rest) = self.0.split_at_checked(length)?;
        self.0 = rest;
        Some(crate::ffi::to_text(bytes).into_owned())
    }

    fn list<T>(&mut self, item: fn(&mut Self) -> Option<T>) -> Option<Vec<T>> {
        let mut items = Vec::new();
        while self.flag()? {
            items.push(item(self)?);
        }
        Some(items)
    }

    fn call_frame(&mut self) -> Option<CallFrame> {
        let kind = if self.flag()? { CallFrame::Open } else { CallFrame::Close };
        self.number().map(kind)
    }

    fn block(&mut self) -> Option<MachineBlock> {
        Some(MachineBlock {
            name: self.text()?,
            recorded: self.number()?,
            returns: self.flag()?,
            successors: self.list(Self::index)?,
            call_frames: self.list(Self::call_frame)?,
        })
    }

    fn object(&mut self) -> Option<StackObject> {
        Some(StackObject {
            name: self.text()?,
            kind: self.text()?,
            size: self.number()?,
            offset: self.number()?,
            alignment: self.number()?,
        })
    }

    fn frame(&mut self) -> Option<Frame> {
        Some(Frame {
            routine: self.text()?,
            blocks: self.list(Self::block)?,
            size: self.number()?,
            local_area: self.number()?,
            call_frame: self.number()?,
            realignment: self.number()?,
            objects: self.list(Self::object)?,
            callees: self.list(Self::text)?,
        })
    }
}
