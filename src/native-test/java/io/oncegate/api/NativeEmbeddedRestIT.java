package io.oncegate.api;

import io.quarkus.test.common.QuarkusTestResource;
import io.quarkus.test.junit.QuarkusIntegrationTest;

@QuarkusIntegrationTest
@QuarkusTestResource(value = Deployment.OnEmbedded.class, restrictToAnnotatedClass = true)
class NativeEmbeddedRestIT extends RestContract {}
