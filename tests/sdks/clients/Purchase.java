import java.net.HttpURLConnection;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.Base64;
import java.util.Scanner;
import java.util.regex.Pattern;

/** Buys and refunds with the client that its argument names. */
public class Purchase {
    static final String JSON = "application/json";
    static String client;

    public static void main(String[] arguments) throws Exception {
        client = arguments[0];
        var login = "Basic " + Base64.getEncoder().encodeToString("made-up:made-up".getBytes());
        var form = "application/x-www-form-urlencoded";
        var grant = post("/v1/oauth2/token", login, form, "grant_type=client_credentials");
        var bearer = "Bearer " + first("access_token", grant);

        var wanted = "{\"intent\":\"CAPTURE\",\"purchase_units\":[" + dollars("25.00") + "]}";
        var id = first("id", post("/v2/checkout/orders", bearer, JSON, wanted));
        System.out.println("approve " + id);
        new Scanner(System.in).nextLine();
        var order = post("/v2/checkout/orders/" + id + "/capture", bearer, JSON, "{}");
        var capture = order.substring(order.indexOf("\"captures\""));
        var path = "/v2/payments/captures/" + first("id", capture) + "/refund";
        var refund = post(path, bearer, JSON, dollars("10.00"));
        System.out.println(first("status", capture) + "\n" + first("status", refund));
    }

    static String post(String path, String login, String type, String body) throws Exception {
        var address = URI.create("https://api-m.sandbox.paypal.com" + path);
        if (client.equals("HttpClient")) {
            var request = HttpRequest.newBuilder(address)
                .headers("Authorization", login, "Content-Type", type)
                .POST(HttpRequest.BodyPublishers.ofString(body))
                .build();
            var asText = HttpResponse.BodyHandlers.ofString();
            return HttpClient.newHttpClient().send(request, asText).body();
        }
        var connection = (HttpURLConnection) address.toURL().openConnection();
        connection.setRequestProperty("Authorization", login);
        connection.setRequestProperty("Content-Type", type);
        connection.setDoOutput(true);
        connection.getOutputStream().write(body.getBytes());
        return new String(connection.getInputStream().readAllBytes());
    }

    static String dollars(String value) {
        return "{\"amount\":{\"currency_code\":\"USD\",\"value\":\"" + value + "\"}}";
    }

    /** Java has no JSON parser of its own. */
    static String first(String key, String json) {
        var found = Pattern.compile("\"" + key + "\":\\s*\"([^\"]+)\"").matcher(json);
        return found.results().findFirst().orElseThrow(() -> new Error(json)).group(1);
    }
}
