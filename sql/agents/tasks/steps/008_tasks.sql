CREATE TABLE profilex.tasks (
	service text COLLATE "C" NOT NULL,
	task_id text COLLATE "C" NOT NULL,
	instances text[] COLLATE "C" NOT NULL,
	created_at timestamptz NOT NULL,
	duration int NOT NULL CHECK (duration > 0),
	events text[] NOT NULL,
	exec_args text,
	task_number bigint,
	PRIMARY KEY (service, task_id),
	UNIQUE (service, task_number)
);
CREATE INDEX tasks_service_time ON profilex.tasks (service, created_at);

-- So that an INSERT cannot get round the list of allowed options.  Unlike a CHECK constraint,
-- a policy does not bind the owner, whose restore must not fail if that list ever shrinks.
CREATE POLICY "profilex valid task" ON profilex.tasks AS RESTRICTIVE FOR INSERT
	WITH CHECK (profilex.task_problem(service, instances, duration, events, exec_args) IS NULL
		AND task_id = profilex.make_task_id(service, created_at));
COMMENT ON TABLE profilex.tasks IS 'requests to profile some instances of a service';
COMMENT ON COLUMN profilex.tasks.duration IS 'in seconds';
COMMENT ON COLUMN profilex.tasks.task_number IS
	'counts within the service; racing tasks collide on it';
