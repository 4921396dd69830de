//! Reading the journal, and telling a torn end from damage.

use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use super::folder;
use super::format::{
    self, FORMAT, FRAME_HEADER_BYTES, FrameHeader, SEGMENT_HEADER_BYTES, SegmentHeader,
    StoredCommit,
};
use crate::StoreError;

/// A segment's name until its header is on disk.
pub const DRAFT: &str = "segment.draft";
pub const FIRST_SEGMENT: u32 = 1;
pub const FIRST_FRAME: u64 = 1;

#[derive(Clone)]
pub struct Journal {
    pub dir: PathBuf,
    pub id: u64,
}

pub struct Frame<'a> {
    pub header: FrameHeader,
    pub segment: u32,
    pub body_offset: usize,
    pub body: &'a [u8],
}

impl Frame<'_> {
    pub fn end(&self) -> usize {
        self.body_offset + self.body.len()
    }
}

/// Where the good frames end.
pub struct End {
    pub segment: u32,
    pub offset: usize,
    pub next_frame: u64,
    pub torn_bytes: usize,
}

pub fn segment_path(dir: &Path, segment: u32) -> PathBuf {
    dir.join(format!("{segment:010}.seg"))
}

pub fn segment_numbers(dir: &Path) -> Result<Vec<u32>, StoreError> {
    let number = |path: PathBuf| {
        let digits = path.file_name()?.to_str()?.strip_suffix(".seg")?;
        let is_ours = digits.len() == 10 && digits.bytes().all(|it| it.is_ascii_digit());
        digits.parse().ok().filter(|_| is_ours)
    };
    let mut numbers: Vec<u32> = folder::list(dir)?.into_iter().filter_map(number).collect();
    numbers.sort_unstable();
    Ok(numbers)
}

fn segment_header(path: &Path, bytes: &[u8]) -> Result<SegmentHeader, StoreError> {
    let path = path.to_owned();
    if let Some(found) = SegmentHeader::format_of(bytes).filter(|found| *found > FORMAT) {
        return Err(StoreError::NewerFormat {
            path,
            found,
            known: FORMAT,
        });
    }
    let problem = "the segment's header is unreadable";
    SegmentHeader::decode(bytes).ok_or(StoreError::Damaged {
        path,
        offset: 0,
        problem,
    })
}

impl Journal {
    /// The journal and the number of its last segment.
    pub fn open(dir: PathBuf) -> Result<(Self, u32), StoreError> {
        let numbers = segment_numbers(&dir)?;
        let last = numbers.last().copied().unwrap_or(FIRST_SEGMENT);
        if let Some(gap) =
            (FIRST_SEGMENT..=last).find(|number| numbers.binary_search(number).is_err())
        {
            return Err(StoreError::MissingSegment {
                path: segment_path(&dir, gap),
            });
        }
        let path = segment_path(&dir, FIRST_SEGMENT);
        let mut bytes = Vec::new();
        File::open(&path)
            .and_then(|file| {
                file.take(SEGMENT_HEADER_BYTES as u64)
                    .read_to_end(&mut bytes)
            })
            .map_err(StoreError::io(&path))?;
        let id = segment_header(&path, &bytes)?.journal;
        Ok((Self { dir, id }, last))
    }

    pub fn path(&self, segment: u32) -> PathBuf {
        segment_path(&self.dir, segment)
    }

    pub fn damaged(&self, segment: u32, offset: usize, problem: &'static str) -> StoreError {
        StoreError::Damaged {
            path: self.path(segment),
            offset: offset as u64,
            problem,
        }
    }

    /// The next segment is read too, since only that tells where this one should end.
    pub fn damage_in(&self, segment: u32) -> Option<StoreError> {
        let next = segment.checked_add(1).filter(|it| self.path(*it).exists());
        let error = self
            .walk(segment, next.unwrap_or(segment), |_| Ok(()))
            .err();
        error.filter(
            |it| matches!(it, StoreError::Damaged { path, .. } if *path == self.path(segment)),
        )
    }

    /// One or more.
    pub fn commits<'a>(&self, frame: &Frame<'a>) -> Result<Vec<StoredCommit<'a>>, StoreError> {
        let commits = format::decode_commits(frame.body).filter(|it| !it.is_empty());
        let problem = "a frame's commits are unreadable";
        commits.ok_or_else(|| self.damaged(frame.segment, frame.body_offset, problem))
    }

    /// Checks and visits every frame of the segments `first..=last`. Only `last` may end torn.
    pub fn walk(
        &self,
        first: u32,
        last: u32,
        visit: impl FnMut(&Frame) -> Result<(), StoreError>,
    ) -> Result<End, StoreError> {
        self.walk_segments(first, last, visit, |_, _| Ok(()))
    }

    /// As `walk`, and gives `take` each segment's number and its bytes up to the last good frame.
    pub fn walk_segments(
        &self,
        first: u32,
        last: u32,
        mut visit: impl FnMut(&Frame) -> Result<(), StoreError>,
        mut take: impl FnMut(u32, &[u8]) -> Result<(), StoreError>,
    ) -> Result<End, StoreError> {
        let mut before: Option<End> = None;
        let mut segment = first;
        loop {
            let (bytes, first_frame) = self.load(segment)?;
            if let Some(end) =
                before.filter(|end| end.torn_bytes > 0 || end.next_frame != first_frame)
            {
                let problem = "a frame is unreadable or missing, and another segment follows it";
                return Err(self.damaged(end.segment, end.offset, problem));
            }
            let end = self.walk_segment(segment, &bytes, first_frame, &mut visit)?;
            take(segment, &bytes[..end.offset])?;
            if segment >= last {
                return Ok(end);
            }
            before = Some(end);
            segment += 1;
        }
    }

    /// A segment's bytes and the number of its first frame.
    fn load(&self, segment: u32) -> Result<(Vec<u8>, u64), StoreError> {
        let path = self.path(segment);
        if !path.exists() {
            return Err(StoreError::MissingSegment { path });
        }
        let bytes = fs::read(&path).map_err(StoreError::io(&path))?;
        let header = segment_header(&path, &bytes)?;
        if header.journal != self.id || header.segment != segment {
            return Err(self.damaged(
                segment,
                0,
                "the segment was renamed, or is from another store",
            ));
        }
        if segment == FIRST_SEGMENT && header.first_frame != FIRST_FRAME {
            return Err(self.damaged(segment, 0, "the journal does not begin at its first frame"));
        }
        Ok((bytes, header.first_frame))
    }

    pub fn walk_segment(
        &self,
        segment: u32,
        bytes: &[u8],
        mut next_frame: u64,
        visit: &mut impl FnMut(&Frame) -> Result<(), StoreError>,
    ) -> Result<End, StoreError> {
        let mut offset = SEGMENT_HEADER_BYTES;
        while let Some(frame) = self.frame_at(segment, bytes, offset) {
            if frame.header.number != next_frame {
                return Err(self.damaged(segment, offset, "a frame is missing or out of order"));
            }
            visit(&frame)?;
            offset = frame.end();
            next_frame += 1;
        }
        if self.holds_frame_after(&bytes[offset..], next_frame) {
            return Err(self.damaged(
                segment,
                offset,
                "a frame fails its checksum, and others follow it",
            ));
        }
        Ok(End {
            segment,
            offset,
            next_frame,
            torn_bytes: bytes.len() - offset,
        })
    }

    fn frame_at<'a>(&self, segment: u32, bytes: &'a [u8], offset: usize) -> Option<Frame<'a>> {
        let header = FrameHeader::decode(bytes.get(offset..)?, self.id)?;
        let body_offset = offset + FRAME_HEADER_BYTES;
        let body = bytes
            .get(body_offset..)?
            .get(..header.body_length as usize)?;
        let frame = Frame {
            header,
            segment,
            body_offset,
            body,
        };
        (format::checksum(&[body]) == header.body_checksum).then_some(frame)
    }

    /// A frame is begun only after the one before is synced, so even a later header proves that
    /// frame `number` was once whole. Every offset is tried, as its length may be what was hit.
    fn holds_frame_after(&self, bytes: &[u8], number: u64) -> bool {
        let mut headers = bytes
            .windows(FRAME_HEADER_BYTES)
            .filter_map(|at| FrameHeader::decode(at, self.id));
        headers.any(|header| header.number > number)
    }
}
