create table orders (
  id uuid primary key,
  email text not null,
  cents integer not null,
  status text not null default 'open',
  paypal_id text unique not null
);
