"""One `tailboard record` process, and the pipe to it.

A message must reach the pipe whole or not at all, and Python may raise KeyboardInterrupt between
any two lines of the main thread. So the caller writes only what the kernel takes in one call.
Anything else joins a backlog, which a thread sends. The caller waits until that thread has sent
it all or filled the pipe, since what is in the pipe survives a kill.

The thread lives only while there is a backlog. It comes from `_thread`, as an interrupt inside
`threading.Thread.start` can leave a lock held, and then Python never exits.
"""

from __future__ import annotations

import _thread
import contextlib
import fcntl
import itertools
import mmap
import os
import select
import subprocess
import sys
import termios
import threading
import time
import weakref
from collections import deque

from ._guard import Unloggable

STALL_S = 10.0  # no wait outlasts this much time without progress
MAX_BACKLOG_BYTES = 128 << 20

_HANDOVER_S = 1.0  # a signal handler that logs may hold up the thread for which it waits
_POLL_MS = 50
_NAP_S = 0.001
_PIPE_BYTES = 1 << 20
_F_SETPIPE_SZ = 1031  # fcntl names it only from Python 3.10
_SPARE_PAGES = 4
_PARTS_PER_WRITE = 512
_PART_OVERHEAD_BYTES = 256  # so that a backlog of short lines is bounded too


class Closed(Unloggable):
    """Nothing of the message was sent."""


class Recorder:
    """Safe to use from any thread. Its methods raise Unloggable."""

    is_exiting = False  # then nothing may be left in a backlog, as no one may close it any more

    def __init__(self, binary: str, logdir: str, suffix: str) -> None:
        # Reentrant, since a signal handler may log while the main thread is logging.
        self._lock = threading.RLock()
        self._sync_lock = threading.RLock()
        self._backlog: deque[memoryview] = deque()
        self._backlog_bytes = 0
        self._sender: int | None = None  # its thread's identifier
        self._progress_time = time.monotonic()
        self._unanswered = 0
        self._is_closing = False
        self.is_inherited = False

        # The reading end stays open here too, so that a dead recorder can never cause SIGPIPE.
        recorder_input, self._input = os.pipe()
        self._answers, recorder_output = os.pipe()
        self._descriptors = [self._input, self._answers, recorder_input]
        os.set_blocking(self._input, False)
        self._capacity = 0  # the pipe's, if known
        if sys.platform == "linux":
            with contextlib.suppress(OSError):
                self._capacity = fcntl.fcntl(self._input, _F_SETPIPE_SZ, _PIPE_BYTES)

        # In a session of its own it outlives Ctrl-C and a hang-up, and reads to the end.
        try:
            self._process = subprocess.Popen(
                [binary, "record", logdir, *([f"--suffix={suffix}"] if suffix else [])],
                stdin=recorder_input,
                stdout=recorder_output,
                start_new_session=True,
            )
        except BaseException:
            self._close_descriptors()
            raise
        finally:
            os.close(recorder_output)
        _recorders.add(self)

    @property
    def is_closed(self) -> bool:
        return self._input not in self._descriptors

    @property
    def takes_messages(self) -> bool:
        return not (self._is_closing or self.is_closed)

    def send(self, *parts: bytes) -> None:
        """Queues the parts as one message. Only a full backlog makes it wait for the recorder."""
        try:
            self._send(parts)
        except KeyboardInterrupt:
            # Python 3.9 can take an interrupt as it leaves a `with`, and keep the lock.
            with contextlib.suppress(RuntimeError):
                self._lock.release()
            raise

    def _send(self, parts: tuple[bytes, ...]) -> None:
        while self._backlog and self._backlog_bytes > MAX_BACKLOG_BYTES:
            self._start_sender()
            self._check_progress()
            time.sleep(_NAP_S)

        with self._lock:
            if not self.takes_messages:
                raise Closed("the writer is closed")
            self._check_running()
            size = sum(map(len, parts))
            if not self._backlog:
                self._progress_time = time.monotonic()
                self._backlog_bytes = 0
                if size <= select.PIPE_BUF or self._has_room(size):
                    with contextlib.suppress(BlockingIOError):
                        written = os.writev(self._input, parts)
                        if written == size:
                            return
                        parts, size = (b"".join(parts)[written:],), size - written

            self._backlog.extend([memoryview(part) for part in parts])
            self._backlog_bytes += size + len(parts) * _PART_OVERHEAD_BYTES
        self._start_sender().acquire(timeout=_HANDOVER_S)

        if Recorder.is_exiting:
            self.drain()

    def _has_room(self, size: int) -> bool:
        """Linux keeps a pipe in pages, which may each be half empty."""
        room = self._capacity - size - _SPARE_PAGES * mmap.PAGESIZE
        if room < 0:
            return False
        unread = int.from_bytes(fcntl.ioctl(self._input, termios.FIONREAD, bytes(4)), sys.byteorder)
        return 2 * unread <= room

    def drain(self) -> None:
        """Returns once all that was sent is in the pipe."""
        while self._backlog:
            self._start_sender()
            self._check_progress()
            time.sleep(_NAP_S)

    def sync(self) -> None:
        """Returns once all that was sent is in the event file."""
        with self._sync_lock:
            self.send(b'{"_sync": true}\n')
            self._unanswered += 1

            # An earlier call may have been interrupted, or given up, before its answer came.
            answers = b""
            while self._unanswered > 0:
                if _poll(self._answers, select.POLLIN):
                    more = os.read(self._answers, select.PIPE_BUF)
                    self._unanswered = max(0, self._unanswered - more.count(b"\n"))
                    answers += more
                    if more:
                        continue
                    time.sleep(_NAP_S)
                self._check_progress()

        last = answers.rstrip().rpartition(b"\n")[2].decode(errors="replace")
        if last != "ok":
            raise Unloggable(last.removeprefix("error: "))

    def close(self) -> None:
        """Sends the backlog, and waits for the process to end."""
        if not self._descriptors:
            return
        if threading.get_ident() == self._sender:
            # The garbage collector runs on any thread, and this one cannot wait for itself.
            threading.Thread(target=self.close).start()
            return

        try:
            with self._lock:
                self._is_closing = True  # or other threads could keep the backlog from ending
            self.drain()

            # The answers stay open until the end, as the recorder may still owe one.
            with self._lock:
                if self.is_closed:
                    return
                self._descriptors.remove(self._input)
                os.close(self._input)
        except Unloggable:
            self._close_descriptors()
            raise
        finally:
            self._is_closing = False

        try:
            if self._process.wait(STALL_S):
                raise self._ended()
        except subprocess.TimeoutExpired:
            raise _stalled() from None
        finally:
            self._close_descriptors()

    def disown(self) -> None:
        """For a forked child, whose copy of the pipe would keep the recorder from ending."""
        self._lock = threading.RLock()
        self._close_descriptors()
        self._process.returncode = 0  # it is not this process's to wait for
        self.is_inherited = True

    def _close_descriptors(self) -> None:
        with self._lock:
            self._backlog.clear()
            while self._descriptors:
                os.close(self._descriptors.pop())

    def _ended(self) -> Unloggable:
        try:
            status = self._process.wait(STALL_S)
        except subprocess.TimeoutExpired:
            return _stalled()
        how = f"was killed by signal {-status}" if status < 0 else f"ended with status {status}"
        return Unloggable(f"`tailboard record` {how}")

    def _check_running(self) -> None:
        if self.is_closed:
            raise Unloggable("the writer is closed")
        # Popen.poll would do, but an interrupt can leave its lock held for good.
        if _poll(self._answers, select.POLLHUP, 0):
            raise self._ended()

    def _check_progress(self) -> None:
        self._check_running()
        if time.monotonic() - self._progress_time > STALL_S:
            raise _stalled()

    def _start_sender(self) -> _thread.LockType:
        """Gives a lock that is held until a new sender has sent what fits in the pipe."""
        handover = _thread.allocate_lock()
        with self._lock:
            if not self._backlog or self._sender:
                return handover
            handover.acquire()
            # The recorder may have woken since the last sender gave up on it.
            if _poll(self._input, select.POLLOUT, 0):
                self._progress_time = time.monotonic()
            # An interrupt before the assignment leads to a second sender, which does no harm.
            try:
                self._sender = _thread.start_new_thread(self._send_backlog, (handover,))
            except RuntimeError:  # no thread can start while Python shuts down
                self._send_backlog(handover)
        return handover

    def _send_backlog(self, handover: _thread.LockType) -> None:
        try:
            try:
                has_more = self._write_some()
            finally:
                handover.release()
            while has_more:
                if not _poll(self._input, select.POLLOUT):
                    self._check_progress()
                has_more = self._write_some()
        except (Unloggable, OSError):
            # Whoever next sends, syncs or closes finds the same fault, and reports it.
            with self._lock:
                self._sender = None

    def _write_some(self) -> bool:
        """Returns whether any backlog is left."""
        with self._lock:
            if self._backlog:
                with contextlib.suppress(BlockingIOError):
                    parts = list(itertools.islice(self._backlog, _PARTS_PER_WRITE))
                    self._advance(os.writev(self._input, parts))
            if not self._backlog:
                self._sender = None
            return bool(self._backlog)

    def _advance(self, written: int) -> None:
        self._progress_time = time.monotonic()
        self._backlog_bytes -= written
        while self._backlog and written >= len(self._backlog[0]):
            written -= len(self._backlog.popleft())
            self._backlog_bytes -= _PART_OVERHEAD_BYTES
        if written:
            self._backlog[0] = self._backlog[0][written:]


def _stalled() -> Unloggable:
    return Unloggable(f"`tailboard record` has made no progress for {STALL_S:g} s")


def _poll(descriptor: int, event: int, timeout_ms: int = _POLL_MS) -> bool:
    # select() fails on descriptors past 1023, which a process with many data workers reaches.
    poller = select.poll()
    poller.register(descriptor, event)
    return bool(poller.poll(timeout_ms))


def _disown_all() -> None:
    for recorder in list(_recorders):
        recorder.disown()


_recorders: weakref.WeakSet[Recorder] = weakref.WeakSet()
os.register_at_fork(after_in_child=_disown_all)
