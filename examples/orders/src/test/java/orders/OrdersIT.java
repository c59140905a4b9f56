package orders;

import static io.restassured.RestAssured.given;
import static org.awaitility.Awaitility.await;
import static org.hamcrest.Matchers.endsWith;
import static org.hamcrest.Matchers.equalTo;
import static org.junit.jupiter.api.Assertions.assertEquals;

import io.quarkus.test.common.QuarkusTestResource;
import io.quarkus.test.junit.QuarkusIntegrationTest;
import io.restassured.response.ValidatableResponse;
import io.restassured.specification.RequestSpecification;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.Test;

/** Runs against the packaged app: the jar, or with -Dnative the executable. */
@QuarkusIntegrationTest
@QuarkusTestResource(LocalRedis.class)
@QuarkusTestResource(RestartingCourier.class)
class OrdersIT {
    private final String token = UUID.randomUUID().toString();

    @Test
    void aDoubleClickPlacesOneOrder() {
        shopper().body("{}").post("/orders").then().statusCode(400);
        place("book").statusCode(200);
        place("book").statusCode(409).body("code", equalTo(-980), "detail", endsWith("重复请求，请稍后再试"));
    }

    @Test
    void anOrderIsChargedOnceAndOnlyItsPayerSeesTheReceipt() {
        String id = place("book").extract().path("id");
        String charge = pay(shopper(), id).statusCode(200).extract().path("charge");

        pay(shopper(), id).statusCode(200).header("Idempotent-Replayed", "true").body("charge", equalTo(charge));
        pay(given().header("token", "another"), id).statusCode(409).body("type", equalTo("urn:oncegate:already-done"));
        awaitState(id, "CONFIRMED");
    }

    @Test
    void anOrderIsClosedWhenTheSupplierStaysSilent() {
        String id = place("unicorn").extract().path("id");
        pay(shopper(), id).statusCode(200);
        awaitState(id, "CLOSED");
    }

    @Test
    void aPickupIsRetriedUnderOneKeyAndBookedOnce() {
        shopper().post("/pickups/7").then().statusCode(204);
        shopper().post("/pickups/7").then().statusCode(204);
        assertEquals(List.of(2), List.copyOf(RestartingCourier.BOOKINGS.values()));
    }

    private RequestSpecification shopper() {
        return given().header("token", token).contentType("application/json");
    }

    private ValidatableResponse place(String item) {
        return shopper().body(Map.of("item", item)).post("/orders").then();
    }

    private static ValidatableResponse pay(RequestSpecification payer, String id) {
        return payer.contentType("application/json")
                .post("/orders/{id}/payment", id)
                .then();
    }

    private void awaitState(String id, String state) {
        await().atMost(Duration.ofMinutes(1))
                .until(() -> shopper().get("/orders/{id}", id).<String>path("state"), equalTo(state));
    }
}
