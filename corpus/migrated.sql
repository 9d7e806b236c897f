-- The ferry company's tables on PostgreSQL, with the types that ora2pg gives them. Its jobs are in untidy/.
CREATE TABLE ports (code varchar(3) PRIMARY KEY, name varchar(40) NOT NULL);
CREATE TABLE sailings (
    sailing_id integer PRIMARY KEY,
    port varchar(3) NOT NULL REFERENCES ports,
    departs timestamp NOT NULL,
    seats smallint DEFAULT 120,
    status varchar(10) DEFAULT 'OPEN',
    notice text
);
CREATE TABLE bookings (
    booking_id integer PRIMARY KEY,
    sailing_id integer NOT NULL REFERENCES sailings,
    email varchar(80),
    seats smallint NOT NULL,
    fare double precision NOT NULL,
    status varchar(10) NOT NULL,
    made timestamp DEFAULT statement_timestamp(),
    remark varchar(40)
);
CREATE TABLE booking_events (event_id bigint PRIMARY KEY, booking_id integer NOT NULL REFERENCES bookings, change varchar(30));
CREATE SEQUENCE booking_events_seq;
CREATE TABLE daily_loads (sailing_id integer PRIMARY KEY, passengers smallint, busy char(1) DEFAULT 'N');
CREATE TABLE app_log (logged timestamp DEFAULT statement_timestamp(), note varchar(200));
CREATE TABLE gate_scans (logged timestamp DEFAULT statement_timestamp(), ticket varchar(20));
CREATE TABLE fuel_deliveries (delivered timestamp(0), litres integer);
