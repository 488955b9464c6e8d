//! What the parent and the sandbox's first process say to each other. Nothing here allocates.

use std::io::{IoSlice, IoSliceMut};
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};

use rustix::io::{Errno, Result};
use rustix::net::{
    self, AddressFamily, RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, SendAncillaryBuffer,
    SendAncillaryMessage, SendFlags, SocketFlags, SocketType,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Message {
    /// Comes with a listening socket.
    Listening,
    StepFailed(usize, Errno),
    NotRestricted(Errno),
    NotExecuted(Errno),
    Started,
    Stopped {
        signal: i32,
    },
    /// Nothing else is left in the sandbox.
    Ended {
        status: i32,
    },
    /// The only one that the parent sends: a signal for the program.
    Pass {
        signal: i32,
    },
}

impl Message {
    fn encode(self) -> [[u8; 4]; 3] {
        let words = match self {
            Self::Listening => [0, 0, 0],
            Self::StepFailed(index, errno) => [1, errno.raw_os_error(), index as i32],
            Self::NotRestricted(errno) => [2, errno.raw_os_error(), 0],
            Self::NotExecuted(errno) => [3, errno.raw_os_error(), 0],
            Self::Started => [4, 0, 0],
            Self::Stopped { signal } => [5, signal, 0],
            Self::Ended { status } => [6, status, 0],
            Self::Pass { signal } => [7, signal, 0],
        };
        words.map(i32::to_ne_bytes)
    }

    fn decode(words: [[u8; 4]; 3]) -> Option<Self> {
        let errno = Errno::from_raw_os_error;
        Some(match words.map(i32::from_ne_bytes) {
            [0, ..] => Self::Listening,
            [1, code, index] => Self::StepFailed(index as usize, errno(code)),
            [2, code, _] => Self::NotRestricted(errno(code)),
            [3, code, _] => Self::NotExecuted(errno(code)),
            [4, ..] => Self::Started,
            [5, signal, _] => Self::Stopped { signal },
            [6, status, _] => Self::Ended { status },
            [7, signal, _] => Self::Pass { signal },
            _ => return None,
        })
    }
}

pub(super) fn pair() -> Result<(OwnedFd, OwnedFd)> {
    net::socketpair(AddressFamily::UNIX, SocketType::SEQPACKET, SocketFlags::CLOEXEC, None)
}

pub(super) fn send(wire: impl AsFd, message: Message, enclosed: &[BorrowedFd<'_>]) -> Result<()> {
    let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))];
    let mut control = SendAncillaryBuffer::new(&mut space);
    if !enclosed.is_empty() && !control.push(SendAncillaryMessage::ScmRights(enclosed)) {
        return Err(Errno::NOBUFS);
    }
    let words = message.encode();
    let data = [IoSlice::new(words.as_flattened())];
    net::sendmsg(wire, &data, &mut control, SendFlags::NOSIGNAL).map(drop)
}

/// Does not wait. `EPIPE` means that the other end is gone.
pub(super) fn receive(wire: impl AsFd) -> Result<(Message, Option<OwnedFd>)> {
    let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))];
    let mut control = RecvAncillaryBuffer::new(&mut space);
    let mut words = [[0; 4]; 3];
    let flags = RecvFlags::DONTWAIT | RecvFlags::CMSG_CLOEXEC;
    let mut data = [IoSliceMut::new(words.as_flattened_mut())];
    let received = match net::recvmsg(&wire, &mut data, &mut control, flags) {
        // The other end left a message unread. What it sent before it went is still to come.
        Err(Errno::CONNRESET) => net::recvmsg(&wire, &mut data, &mut control, flags),
        received => received,
    };
    if received?.bytes == 0 {
        return Err(Errno::PIPE);
    }
    let enclosed = control.drain().find_map(|message| match message {
        RecvAncillaryMessage::ScmRights(mut descriptors) => descriptors.next(),
        _ => None,
    });
    Ok((Message::decode(words).ok_or(Errno::PROTO)?, enclosed))
}
