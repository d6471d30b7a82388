//! The clients that are known, and their connections.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use serde_json::Value;
use tabroost_base::ports::Ports;
use tabroost_base::text::shorten;
use tabroost_privacy::vault::Vault;
use tabroost_protocol::wire::HOST;

use crate::client::{Client, Connection};

/// How long a client that was cut off has to come back, and how long its tabs wait for a successor after that.
pub const GRACE_MS: f64 = 20_000.0;
/// The client of work that nobody asked for. It never leaves.
pub const BACKGROUND: &str = "";

pub struct Clients {
    ports: Ports,
    vault: Rc<Vault>,
    known: RefCell<HashMap<String, Rc<Client>>>,
    connections: RefCell<HashMap<u32, Rc<Connection>>>,
}

impl Clients {
    /// Those of an earlier run of the worker count as cut off, until they say hello again.
    pub fn restore(ports: Ports, vault: Rc<Vault>, remembered: &Value) -> Self {
        let recall = |(key, memory): (&String, &Value)| Client::recall(&ports, key, memory);
        let clients = remembered.as_object().into_iter().flatten().filter_map(recall);
        let known = RefCell::new(clients.map(|client| (client.id.clone(), Rc::new(client))).collect());
        Self { ports, vault, known, connections: RefCell::default() }
    }

    pub fn all(&self) -> Vec<Rc<Client>> {
        self.known.borrow().values().filter(|client| client.id != BACKGROUND).cloned().collect()
    }

    pub fn forget(&self, client: &Client) {
        self.known.borrow_mut().remove(&client.id);
        client.forget();
    }

    /// The connection with this number. If it is new, it is that of the client `id`.
    pub fn connect(&self, conn: u32, id: &str, named: bool) -> Rc<Connection> {
        let connect = || {
            let arrive = || Rc::new(Client::new(self.ports.clone(), id.to_owned(), named, None));
            let client = self.known.borrow_mut().entry(id.to_owned()).or_insert_with(arrive).clone();
            client.set_left_at(None);
            Rc::new(Connection::new(conn, client, self.vault.clone()))
        };
        self.connections.borrow_mut().entry(conn).or_insert_with(connect).clone()
    }

    /// The native host's own connection, which is there when no client is.
    pub fn host(&self) -> Rc<Connection> {
        self.connect(HOST, BACKGROUND, true)
    }

    pub fn connection(&self, conn: u32) -> Option<Rc<Connection>> {
        self.connections.borrow().get(&conn).cloned()
    }

    pub fn connections(&self) -> Vec<Rc<Connection>> {
        self.connections.borrow().values().cloned().collect()
    }

    pub fn is_connected(&self, client: &Client) -> bool {
        self.connections.borrow().values().any(|connection| connection.client.id == client.id)
    }

    pub fn disconnect(&self, conn: u32) {
        let connection = self.connections.borrow_mut().remove(&conn);
        connection.inspect(|connection| connection.close());
    }

    /// The clients are expected back.
    pub fn disconnect_all(&self) {
        for connection in self.connections.take().values() {
            connection.close();
            connection.client.set_left_at(Some(self.ports.now()));
        }
    }

    /// What the client is called where a person sees it.
    pub fn title(&self, client: &Client) -> String {
        if client.id == BACKGROUND {
            return "A monitor, a routine or a crawl".to_owned();
        }
        let connections = self.connections.borrow();
        let mut own = connections.values().filter(|connection| connection.client.id == client.id);
        let given = own.find_map(|connection| connection.about.borrow().title.clone());
        let title = if client.named { client.id.clone() } else { given.unwrap_or_else(|| "An MCP client".to_owned()) };
        shorten(&title, 60)
    }
}
