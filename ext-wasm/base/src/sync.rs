//! Queues, signals and drop guards for tasks on one thread.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::future::poll_fn;
use std::pin::pin;
use std::task::{Poll, Waker};

use futures::future::{Either, select};

/// The wrappers of futures box them, so that the module holds one copy of a wrapper for each result, not for each use.
pub type Boxed<'a, T> = futures::future::LocalBoxFuture<'a, T>;

/// Wakes those who wait for some state to change.
#[derive(Default)]
pub struct Signal {
    wakers: RefCell<Vec<(u32, Waker)>>,
    waiters: Cell<u32>,
    notifications: Cell<u64>,
}

/// Takes its waker along when it leaves. A waker keeps its task's memory, and a quiet signal may never wake it.
struct Waiter<'a> {
    signal: &'a Signal,
    number: u32,
}

impl Waiter<'_> {
    fn enlist(&self, waker: &Waker) {
        drop(self.withdraw());
        self.signal.wakers.borrow_mut().push((self.number, waker.clone()));
    }

    fn withdraw(&self) -> Option<Waker> {
        let mut wakers = self.signal.wakers.borrow_mut();
        let at = wakers.iter().position(|(number, _)| *number == self.number)?;
        Some(wakers.remove(at).1)
    }
}

impl Drop for Waiter<'_> {
    fn drop(&mut self) {
        drop(self.withdraw());
    }
}

impl Signal {
    pub fn notify(&self) {
        self.notifications.set(self.notifications.get() + 1);
        self.wakers.take().into_iter().for_each(|(_, waker)| waker.wake());
    }

    /// Until the next notification.
    pub async fn next(&self) {
        let seen = self.notifications.get();
        self.until(|| (self.notifications.get() != seen).then_some(())).await;
    }

    /// Asks `check` now and after every notification, until it has an answer.
    pub async fn until<T>(&self, mut check: impl FnMut() -> Option<T>) -> T {
        let waiter = Waiter { signal: self, number: self.waiters.replace(self.waiters.get().wrapping_add(1)) };
        poll_fn(move |task| {
            if let Some(answer) = check() {
                return Poll::Ready(answer);
            }
            waiter.enlist(task.waker());
            Poll::Pending
        })
        .await
    }

    /// The result of `work`, or as an error the answer of `check` if that comes first.
    pub async fn unless<T, E>(&self, check: impl FnMut() -> Option<E>, work: impl Future<Output = T>) -> Result<T, E> {
        match select(pin!(work), pin!(self.until(check))).await {
            Either::Left((done, _)) => Ok(done),
            Either::Right((answer, _)) => Err(answer),
        }
    }
}

/// A lock that is granted strictly in the order of asking.
#[derive(Default)]
pub struct Queue {
    tickets: RefCell<VecDeque<u64>>,
    issued: Cell<u64>,
    moved: Signal,
}

pub struct Turn<'a> {
    queue: &'a Queue,
    ticket: u64,
}

impl Queue {
    pub async fn turn(&self) -> Turn<'_> {
        let turn = Turn { queue: self, ticket: self.issued.replace(self.issued.get() + 1) };
        self.tickets.borrow_mut().push_back(turn.ticket);
        self.moved.until(|| (self.tickets.borrow().front() == Some(&turn.ticket)).then_some(())).await;
        turn
    }

    /// Those who wait, and the one whose turn it is.
    pub fn length(&self) -> usize {
        self.tickets.borrow().len()
    }

    pub fn is_idle(&self) -> bool {
        self.tickets.borrow().is_empty()
    }
}

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        self.queue.tickets.borrow_mut().retain(|ticket| *ticket != self.ticket);
        self.queue.moved.notify();
    }
}

/// Lets what is already under way go first.
pub async fn give_way() {
    let mut has_waited = false;
    std::future::poll_fn(|context| {
        if std::mem::replace(&mut has_waited, true) {
            return std::task::Poll::Ready(());
        }
        context.waker().wake_by_ref();
        std::task::Poll::Pending
    })
    .await
}

/// Runs its clean-up when dropped, which is also how a call is cancelled.
pub struct Finally<F: FnMut()>(pub F);

impl<F: FnMut()> Drop for Finally<F> {
    fn drop(&mut self) {
        (self.0)();
    }
}
