-- Schema format 1. This is a stored format: change it by adding a file, never by editing this one.

-- One row. Whoever has it locked writes the next group.
CREATE TABLE interlock_store (
    is_the_row boolean PRIMARY KEY DEFAULT true CHECK (is_the_row),
    format integer NOT NULL,
    -- The copy that is filling this store. While there is one, nothing else may use it.
    arriving bytea,
    -- The copy that filled it.
    arrived bytea
);

-- Names are bytea: they sort by their bytes under any locale, and may hold a NUL.
CREATE TABLE records (
    stream bytea NOT NULL,
    place bigint NOT NULL,
    bytes bytea NOT NULL,
    PRIMARY KEY (stream, place)
);

-- Queues and leases change all the time, and scans would wade through their dead rows.
CREATE TABLE keys (
    key bytea PRIMARY KEY,
    version bigint NOT NULL,
    value bytea NOT NULL
) WITH (fillfactor = 80, autovacuum_vacuum_scale_factor = 0.01, vacuum_truncate = false);

-- The recent groups, numbered without a gap. A counter in one row would leave a dead version at
-- each commit, which every read would have to pass for as long as a pg_dump runs.
CREATE TABLE groups (
    number bigint PRIMARY KEY,
    ticket bytea NOT NULL UNIQUE,
    outcomes smallint[] NOT NULL,
    written_at timestamptz NOT NULL DEFAULT clock_timestamp()
) WITH (vacuum_truncate = false);

INSERT INTO interlock_store (format) VALUES (1);
INSERT INTO groups VALUES (0, uuid_send(gen_random_uuid()), '{}');

-- The newest group, and whether this database still has the history that a node has seen.
CREATE FUNCTION head(seen_number bigint, seen_ticket bytea)
RETURNS TABLE (format integer, arriving bytea, number bigint, ticket bytea, went_back boolean)
LANGUAGE sql STABLE AS $$
    SELECT store.format, store.arriving, newest.number, newest.ticket,
        newest.number < seen_number OR EXISTS (
            SELECT FROM groups WHERE groups.number = seen_number AND groups.ticket <> seen_ticket
        )
    FROM interlock_store AS store,
        (SELECT groups.number, groups.ticket FROM groups ORDER BY 1 DESC LIMIT 1) AS newest
$$;

-- Applies a group of commits, once for each ticket. Commit i has the records, expectations and
-- changes after those of commit i - 1, up to record_ends[i], expect_ends[i] and set_ends[i].
-- Its outcome is 0 if it was applied, 1 if its stream had moved, and 2 if a key had changed.
-- With `overwrites`, its records replace those from `places[i]` on.
--
-- `outcomes` stays null if the group was not looked at. It is a procedure so that it can commit by
-- itself: after a function, the server would hold the lock until the client's next message.
CREATE PROCEDURE write_group(
    own_format integer, own_copy bytea, seen_number bigint, seen_ticket bytea, own_ticket bytea,
    streams bytea[], places bigint[], overwrites boolean[],
    record_ends integer[], record_bytes bytea[],
    expect_ends integer[], expect_keys bytea[], expect_versions bigint[],
    set_ends integer[], set_keys bytea[], set_values bytea[],
    INOUT format integer, INOUT arriving bytea, INOUT number bigint, INOUT ticket bytea,
    INOUT went_back boolean, INOUT outcomes smallint[]
) LANGUAGE plpgsql AS $$
DECLARE
    outcome smallint;
    records_before integer;
    last_to_prune bigint;
BEGIN
    IF current_setting('synchronous_commit') IN ('off', 'local') THEN
        SET LOCAL synchronous_commit = on;
    END IF;
    PERFORM FROM interlock_store FOR UPDATE;
    SELECT * INTO STRICT format, arriving, number, ticket, went_back
    FROM head(seen_number, seen_ticket);
    SELECT groups.outcomes INTO outcomes FROM groups WHERE groups.ticket = own_ticket;

    -- An earlier sending would be among the groups after the one seen, so all those must be here.
    IF outcomes IS NOT NULL OR went_back OR format <> own_format
        OR arriving IS DISTINCT FROM own_copy
        OR number > seen_number AND NOT EXISTS (
            SELECT FROM groups WHERE groups.number = seen_number + 1
        )
    THEN
        COMMIT;
        RETURN;
    END IF;

    number := number + 1;
    ticket := own_ticket;
    outcomes := '{}';
    FOR i IN 1 .. cardinality(streams) LOOP
        outcome := 0;
        IF NOT overwrites[i] AND places[i] <> coalesce((
            SELECT place + 1 FROM records WHERE stream = streams[i] ORDER BY place DESC LIMIT 1
        ), 0) THEN
            outcome := 1;
        END IF;
        FOR j IN coalesce(expect_ends[i - 1], 0) + 1 .. expect_ends[i] LOOP
            EXIT WHEN outcome <> 0;
            IF expect_versions[j] IS DISTINCT FROM (
                SELECT version FROM keys WHERE key = expect_keys[j]
            ) THEN
                outcome := 2;
            END IF;
        END LOOP;
        outcomes[i] := outcome;
        CONTINUE WHEN outcome <> 0;

        records_before := coalesce(record_ends[i - 1], 0);
        FOR j IN records_before + 1 .. record_ends[i] LOOP
            IF overwrites[i] THEN
                UPDATE records SET bytes = record_bytes[j]
                WHERE stream = streams[i] AND place = places[i] + j - records_before - 1;
            ELSE
                INSERT INTO records
                VALUES (streams[i], places[i] + j - records_before - 1, record_bytes[j]);
            END IF;
        END LOOP;
        FOR j IN coalesce(set_ends[i - 1], 0) + 1 .. set_ends[i] LOOP
            IF set_values[j] IS NULL THEN
                DELETE FROM keys WHERE key = set_keys[j];
            ELSE
                INSERT INTO keys VALUES (set_keys[j], number, set_values[j])
                ON CONFLICT (key) DO UPDATE SET version = excluded.version, value = excluded.value;
            END IF;
        END LOOP;
    END LOOP;
    INSERT INTO groups VALUES (number, ticket, outcomes);

    -- Always the oldest, so that no gap opens. The last 10,000 stay even if the clock jumps.
    IF number % 100 = 0 THEN
        SELECT least(min(groups.number) + 999, write_group.number - 10000) INTO last_to_prune
        FROM groups;
        DELETE FROM groups WHERE groups.number <= last_to_prune AND (
            SELECT last.written_at FROM groups AS last WHERE last.number = last_to_prune
        ) < now() - interval '15 minutes';
    END IF;
    COMMIT;
END
$$;
