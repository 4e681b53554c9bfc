import { driverContract } from "../support/contract.ts";
import { openDouble } from "./double.ts";

driverContract(`macOS double on ${Deno.build.arch}`, openDouble);
