import { loadCoreSdkScript } from "@paypal/paypal-js/sdk-v6";

const paypal = await loadCoreSdkScript({ environment: "production" });
const sdk = await paypal.createInstance({
  clientToken: (await post("/client-token")).access_token,
  components: ["paypal-payments", "card-fields"],
});
const methods = await sdk.findEligibleMethods({ currencyCode: "USD" });

if (methods.isEligible("paypal")) {
  const session = sdk.createPayPalOneTimePaymentSession({
    onApprove: ({ orderId }) => capture(orderId).then(captured),
    onError: (error) => note(error.message),
  });
  const button = document.createElement("paypal-button");
  const order = async () => ({ orderId: await create() });
  button.onclick = () => session.start({ presentationMode: "auto" }, order());
  document.querySelector("#pay").append(button);
}

if (methods.isEligible("advanced_cards")) {
  const session = sdk.createCardFieldsOneTimePaymentSession();
  for (const type of ["number", "expiry", "cvv", "name"]) {
    document.getElementById(type).append(session.createCardFieldsComponent({ type }));
  }
  document.querySelector("#submit").onclick = async () => {
    const billingAddress = { postalCode: "95131", countryCode: "US" };
    const { state, data } = await session.submit(await create(), { billingAddress });
    if (state === "succeeded") captured(await capture(data.orderId));
    else note(data.message);
  };
}
