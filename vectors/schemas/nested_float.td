# A float inside a record inside a record.
type Gauge { inner: Reading }
type Reading { ratio: Float }
