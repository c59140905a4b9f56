package io.oncegate.api;

import io.quarkus.test.common.QuarkusTestResource;
import io.quarkus.test.junit.QuarkusTest;

@QuarkusTest
@QuarkusTestResource(value = Deployment.OnRedis.class, restrictToAnnotatedClass = true)
class RedisRestIT extends RestContract {}
