package io.oncegate.api;

import io.quarkus.test.common.QuarkusTestResource;
import io.quarkus.test.junit.QuarkusIntegrationTest;

@QuarkusIntegrationTest
@QuarkusTestResource(value = Deployment.OnRedis.class, restrictToAnnotatedClass = true)
class NativeRedisRestIT extends RestContract {}
